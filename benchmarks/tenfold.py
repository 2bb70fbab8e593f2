"""How time and memory grow with ten times the history, markets and bets. Prints Markdown.

    python benchmarks/tenfold.py DATA_FOLDER [--seasons 5]

History is the last seasons of the ATP and of soccer, once and ten times over. Each copy has its own competitors,
tournaments and countries, made by shifting the letters of their names, so ten times as many play on the same days.
"""

import argparse
import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from tempfile import TemporaryDirectory

from measure import Cost, hardware, measure
from replay import recording, write_copies
from run import fairline

MARKETS, BETS = 30, 10_000
TENNIS_NAMES = ["winner_name", "loser_name", "tourney_name", "Winner", "Loser", "Tournament", "Location"]


def shifted(copy: int) -> dict[int, int]:
    letters = (ascii_lowercase, ascii_uppercase)
    return str.maketrans("".join(letters), "".join(own[copy:] + own[:copy] for own in letters))


def write_history(data: Path, folder: Path, seasons: int, copies: int) -> None:
    import pandas as pd

    from bot.history.teams.divisions import from_code

    years = [str(year) for year in range(2023 - seasons, 2023)]
    tennis = [path for path in data.glob("tennis/*/atp/*") if path.stem[-4:] in years]
    soccer = [path for year in years for path in data.glob(f"soccer/{year[2:]}??/*.csv")]
    for sport, paths in (("atp", tennis), ("soccer", soccer)):
        (folder / sport).mkdir(parents=True)
        for number, path in enumerate(paths):
            if path.suffix == ".csv":
                table = pd.read_csv(path, dtype=str, encoding_errors="replace", usecols=lambda _: True, index_col=False)
            else:
                table = pd.read_excel(path, engine="calamine")
            for copy in range(copies):
                own = table.copy()
                for column in own.columns.intersection([*TENNIS_NAMES, "HomeTeam", "AwayTeam"]):
                    own[column] = own[column].str.translate(shifted(copy))
                for column in own.columns.intersection(["winner_id", "loser_id", "tourney_id"]):
                    own[column] += str(copy)
                if "Div" in own:
                    divisions = own["Div"].map(from_code, na_action="ignore").dropna()
                    own["Div"] = divisions.map(lambda one: f"{one.country}{one.tier}").str.translate(shifted(copy))
                own.to_csv(folder / sport / f"{number}-{copy}.csv", index=False)


def write_ledger(home: Path, bets: int) -> None:
    from report import write

    asyncio.run(write(home, bets))


def apart(work: Callable[..., None], *arguments: object) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, *arguments).result()


def costs(data: Path, home: Path, seasons: int, times: int) -> Iterator[tuple[str, Cost]]:
    apart(write_history, data, home / "files", seasons, times)
    for sport, name, period in (
        ("atp", "ATP", "2022-01-01 --to 2022-12-31"),
        ("soccer", "soccer", "2022-07-01 --to 2023-06-30"),
    ):
        yield f"`import`, {seasons} {name} seasons", measure(fairline(f"import files/{sport}"), home)[0]
        yield f"`train`, {name}", measure(fairline(f"train --sport {sport}"), home)[0]
        yield f"`ratings`, {name}", measure(fairline(f"ratings --sport {sport}"), home)[0]
        backtest = f"backtest --sport {sport} --from {period} --strategy price-only --fixed-bankroll"
        yield f"`backtest`, one {name} season on prices alone", measure(fairline(backtest), home)[0]
    write_copies(home / "streams", recording(data / "betfair"), times * MARKETS)
    yield f"`replay`, {MARKETS} Betfair markets", measure(fairline("replay streams --strategy price-only"), home)[0]
    apart(write_ledger, home, times * BETS)
    for command in ("report", "status", "bets", "why Competitor 7", "ledger verify", "ledger deposit 1"):
        yield f"`{command}`, {BETS:,} simulated bets", measure(fairline(command), home)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="with tennis, soccer and betfair in it")
    parser.add_argument("--seasons", type=int, default=5)
    asked = parser.parse_args()
    print(f"{hardware()}.\n\n| Job | CPU | At ten times | Growth | Peak memory | At ten times | Growth |")
    print("|---" + "|--:" * 6 + "|")
    with (
        TemporaryDirectory(prefix="fairline-benchmark-") as one,
        TemporaryDirectory(prefix="fairline-benchmark-") as ten,
    ):
        runs = [costs(asked.data.absolute(), Path(home), asked.seasons, n) for home, n in ((one, 1), (ten, 10))]
        for (title, usual), (_, large) in zip(*runs, strict=True):
            time = f"{usual.cpu:.1f} s | {large.cpu:.1f} s | {large.cpu / usual.cpu:.1f}x"
            memory = f"{usual.peak / 1e6:,.0f} MB | {large.peak / 1e6:,.0f} MB | {large.peak / usual.peak:.1f}x"
            print(f"| {title} | {time} | {memory} |", flush=True)


if __name__ == "__main__":
    main()

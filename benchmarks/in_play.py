"""How well in-play prices are calibrated, on a file of Jeff Sackmann's tennis_pointbypoint.

    python benchmarks/in_play.py pbp_matches_atp_main_archive.csv

The imported history supplies each match's starting chance: the closing price, or a forecast from `evaluate --csv`.
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import typer

from bot.cli.terminal import out, progress, show_table
from bot.history.names import Names
from bot.history.store import load
from bot.home import find_home
from models.history import History
from models.scoring import Z95
from models.tennis.events import Level
from models.tennis.markov import FORM_SPREAD, Matchup
from models.tennis.scoreline import FinalSet, Rules, Score

LAST_TUNING_YEAR = 2012
SPREADS = (0.0, 0.02, 0.025, 0.03, 0.035, 0.04)
MODELS = {"Fixed form": 0.0, "Default": FORM_SPREAD}
SAMPLED = 0.05  # of points; a fixed number from each match would favour the short, one-sided ones


class Played(NamedTuple):
    """`a` is the favourite."""

    year: int
    p_a: float
    serve_level: float
    rules: Rules
    sampled: list[Score]
    final: Score

    @property
    def games(self) -> int:
        return sum(map(sum, self.final.sets))

    def matchup(self, spread: float) -> Matchup:
        return _matchup(round(self.p_a * 200) / 200, self.serve_level, self.rules, spread)


_matchup = cache(Matchup.priced_at)


@cache
def _before_play(matchup: Matchup) -> tuple[float, pd.Series]:
    """The chance of straight sets, and of each total of games."""
    straight = sum(chance for sets, chance in matchup.set_scores().items() if min(sets) == 0)
    return straight, pd.Series(matchup.total_games())


def linked(points: pd.DataFrame, history: History, starts: pd.Series) -> Iterator[Played]:
    days, rng = pd.to_datetime(points["date"], format="%d %b %y"), random.Random(0)
    matches = history.matches.assign(p_a=starts)
    earlier = matches[matches["headline"] & (matches["day"] < days.min())].dropna(subset="first_won_a")
    counts = earlier.groupby("surface").sum(numeric_only=True)
    levels = counts.filter(regex="^(first|second)_won").sum(axis=1) / counts.filter(like="serve_points").sum(axis=1)
    matches = matches[matches["headline"] & matches["day"].between(days.min(), days.max())].dropna(subset="p_a")
    unused = {(match.a, match.b, match.day): match for match in matches.itertuples()}
    find = cache(Names(history.competitors["name"].loc[sorted({*matches["a"], *matches["b"]})].to_dict()).find)
    for day, opener, other, letters in zip(days, points["server1"], points["server2"], points["pbp"], strict=True):
        pair = [*find(opener)[:1], *find(other)[:1]]
        keys = [(*ids, day + pd.Timedelta(days=off)) for ids in (pair, pair[::-1]) for off in (0, -1, 1)]
        if match := next((unused.pop(key) for key in keys if key in unused), None):
            no_tiebreak = match.level == Level.SLAM and match.day.month < 8  # all but the US Open, in those years
            rules = Rules(match.best_of, FinalSet.ADVANTAGE if no_tiebreak else FinalSet.TIEBREAK)
            *scores, final = _scores(letters, (match.p_a >= 0.5) == (match.a == pair[0]), rules)
            if rules.is_over(final.sets_won) and not rules.is_over(scores[-1].sets_won) and final.points == (0, 0):
                sampled = [score for score in scores if rng.random() < SAMPLED]
                yield Played(day.year, max(match.p_a, 1 - match.p_a), levels[match.surface], rules, sampled, final)


def _scores(letters: str, a_opens: bool, rules: Rules) -> Iterator[Score]:
    yield (score := Score(a_serves=a_opens))
    for letter in filter(str.isalpha, letters):
        yield (score := score.after_point((letter in "SA") == score.a_serves, rules))


def priced(matches: list[Played], spread: float) -> pd.DataFrame:
    rows = [
        (number, match.matchup(spread).win(score), _leader(match.final) == "ahead", _stage(score, match.rules))
        for number, match in enumerate(matches)
        for score in match.sampled
    ]
    table = pd.DataFrame(rows, columns=["match", "p", "won", "stage"])
    return table.assign(loss=-np.log(table["p"].where(table["won"], 1 - table["p"])), miss=table["won"] - table["p"])


def _leader(score: Score) -> str:
    return ("level", "ahead", "behind")[np.sign(score.sets_won[0] - score.sets_won[1])]


def _stage(score: Score, rules: Rules) -> str:
    if len(score.sets) == rules.best_of - 1:
        return "Final set"
    return f"Later set, favourite {_leader(score)}" if score.sets else "First set"


def clustered(values: pd.Series, matches: pd.Series, spec: str) -> str:
    """A mean and its 95% margin, allowing for the points of one match sharing its result."""
    residuals = (values - values.mean()).groupby(matches).sum()
    return f"{values.mean():+{spec}} ± {Z95 * np.sqrt((residuals**2).sum()) / len(values):{spec}}"


def show_calibration(matches: list[Played]) -> None:
    tables = [priced(matches, spread) for spread in MODELS.values()]
    columns = [f"{model}: won less priced" for model in MODELS]
    rows = []
    for stage, points in [*tables[0].groupby("stage"), ("All", tables[0])]:
        fixed, usual = points, tables[1].loc[points.index]
        misses = [clustered(table["miss"], table["match"], ".1%") for table in (fixed, usual)]
        gain = clustered(usual["loss"] - fixed["loss"], usual["match"], ".4f")
        rows.append((stage, len(points), *misses, f"{usual['loss'].mean():.4f}", gain))
    show_table("The favourite, by stage", ["Stage", "Points", *columns, "Log loss", "Less fixed form's"], rows)
    buckets = [table.groupby(np.minimum(table["p"] * 10, 9).astype(int) * 10) for table in tables]
    misses = [{low: clustered(rows["miss"], rows["match"], ".1%") for low, rows in each} for each in buckets]
    show_table(
        "The favourite, by price",
        ["Chance", *columns],
        [(f"{low}-{low + 10}%", *(each.get(low, "") for each in misses)) for low in misses[1]],
    )


def _surprises(match: Played, spread: float) -> tuple[float, ...]:
    straight, totals = _before_play(match.matchup(spread))
    median = (totals.cumsum() >= 0.5).idxmax()
    return (
        (_leader(match.final) == "ahead") - match.p_a,
        (min(match.final.sets_won) == 0) - straight,
        match.games - totals @ totals.index,
        (match.games > median) - totals[totals.index > median].sum(),
    )


def show_length(matches: list[Played]) -> None:
    specs = {"Favourite wins": ".1%", "Straight sets": ".1%", "Total games": ".2f", "Over the median total": ".1%"}
    rows = []
    for best_of, model in product(sorted({match.rules.best_of for match in matches}), MODELS):
        chosen = [match for match in matches if match.rules.best_of == best_of]
        misses = pd.DataFrame([_surprises(match, MODELS[model]) for match in chosen], columns=list(specs))
        cells = [clustered(misses[column], misses.index.to_series(), spec) for column, spec in specs.items()]
        rows.append((f"Best of {best_of}", model, len(chosen), *cells))
    show_table("Before play: what happened less what was priced", ["Format", "Model", "Matches", *specs], rows, 2)


def show_spreads(matches: list[Played]) -> None:
    rows = []
    for spread in SPREADS:
        totals = [_before_play(match.matchup(spread))[1][match.games] for match in matches]
        rows.append((spread, f"{priced(matches, spread)['loss'].mean():.4f}", f"{-np.log(totals).mean():.4f}"))
    columns = ["Spread", "Winner, in play", "Total games, before play"]
    show_table(f"Log loss on {len(matches):,} matches up to {LAST_TUNING_YEAR}", columns, rows)


def starting_chances(history: History, forecasts: Path | None) -> pd.Series:
    if forecasts is None:
        return history.matches["close"]
    table = pd.read_csv(forecasts, parse_dates=["date"]).drop_duplicates(["date", "a", "b"])
    names, matches = history.competitors["name"], history.matches
    keys = pd.MultiIndex.from_arrays([matches["day"], matches["a"].map(names), matches["b"].map(names)])
    return table.set_index(["date", "a", "b"])["p_a"].reindex(keys).set_axis(matches.index)


def main(
    points: Path,
    sport: str = "atp",
    forecasts: Annotated[Path | None, typer.Option(help="A forecast CSV of one model.")] = None,
    tune: Annotated[bool, typer.Option(help="Also try other spreads on the earlier years.")] = False,
) -> None:
    history = load(find_home(), sport)
    with progress() as step:
        step("Replaying the matches")
        matches = list(linked(pd.read_csv(points), history, starting_chances(history, forecasts)))
        if tune:
            step("Trying spreads")
            show_spreads([match for match in matches if match.year <= LAST_TUNING_YEAR])
        step("Pricing the later years")
        later = [match for match in matches if match.year > LAST_TUNING_YEAR]
        out.print(f"{len(later):,} matches after {LAST_TUNING_YEAR}, with 95% margins clustered by match\n")
        show_calibration(later)
        show_length(later)


if __name__ == "__main__":
    typer.run(main)

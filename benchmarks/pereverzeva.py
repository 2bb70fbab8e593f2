"""What one of Pereverzeva's GNNs costs to train and what it scores, on the imported history, as Markdown.

python benchmarks/pereverzeva.py                      # all leagues, from the challenge's file
python benchmarks/pereverzeva.py GER1 --her-schedule  # also with every step of hers: a million, for GER1
"""

import argparse
import sys
import time

from measure import hardware

from bot.history import store
from bot.home import find_home
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva.setups import GNNS, NEEDS, SetUp, set_ups
from bot.reproduce.pereverzeva.tables import SLICES, measure, score
from models.errors import UserError
from models.scoring import hits, ranked_scores
from models.teams.pereverzeva.settings import Schedule
from models.teams.pereverzeva.sliding import slide


def row(title: str, set_up: SetUp, schedule: Schedule) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    said = slide(set_up.games, GNNS[set_up.name], schedule, set_up.seeds).sliding
    costs = f"{time.perf_counter() - wall:.0f}", f"{time.process_time() - cpu:.0f}"
    scores = [score(hits, set_up, said, set_up.part(*ends)) for ends in SLICES.values()]
    scores.append(score(ranked_scores, set_up, said, set_up.part(80)))
    return "| " + " | ".join([title, *costs, *(f"{measure(one):.4f}" for one in scores)]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", nargs="?", choices=GNNS, default=her.ALL)
    parser.add_argument("--her-schedule", action="store_true")
    options = parser.parse_args()
    history = store.load(find_home(), "hockey" if options.name == her.NHL else "soccer")
    set_up = next((one for one in set_ups(history) if one.name == options.name), None)
    if set_up is None:
        raise UserError(f"Import {NEEDS[options.name]} first.")
    print(
        f"{set_up.name}: {len(set_up.won):,} matches, {set_up.games.teams:,} teams and {len(set_up.seeds)} seeds at "
        f"once, on one thread of {hardware()}.\n± are standard errors, over matches and then seeds.\n"
    )
    print("| Schedule | Wall s | CPU s | Accuracy, 80-90% | Accuracy, last 10% | RPS, last 20% |")
    print("|---" + "|--:" * 5 + "|")
    print(row("Fairline's", set_up, set_up.schedule), flush=True)
    if options.her_schedule:
        print(row("Hers", set_up, Schedule(rate=her.RATES[set_up.name][her.GNN])))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))

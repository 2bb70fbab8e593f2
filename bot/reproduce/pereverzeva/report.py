"""Her tables, as far as the imported matches allow, and what to keep in mind when reading them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from bot.reproduce import Report, Step, Table
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva import ranking, tables
from bot.reproduce.pereverzeva.setups import CHOSEN_LEAGUES, NEEDS, SetUp
from bot.reproduce.pereverzeva.study import Study, study


def report(set_ups: Sequence[SetUp], plot: Path, search: bool, step: Step) -> Report:
    studies = {set_up.name: study(set_up, search, step) for set_up in set_ups}
    if her.ONE in studies:
        ranking.plot(studies[her.ONE], plot)
    return Report(dict(_tables(studies)), list(_notes(studies, plot)))


def _tables(studies: Mapping[str, Study]) -> Iterator[tuple[str, Table]]:
    every, varied = list(studies.values()), [one for one in studies.values() if her.GCN in one.runs]
    yield "matches", tables.matches(every)
    yield "rates", tables.rates(every)
    yield "accuracy", tables.accuracy("Accuracy, in per cent (Table 5.1)", every, (her.ANN, her.GNN, her.ELO, her.HOME))
    yield "weighted", tables.accuracy("With a weighted loss (Table 5.4)", varied, (her.WEIGHTED_ANN, her.WEIGHTED_GNN))
    yield "layers", tables.accuracy("In place of GraphConv (Table 5.5)", varied, (her.GCN, her.CHEBYSHEV))
    if one := studies.get(her.ONE):
        untabled = [model for model in one.runs if model not in her.ACCURACY[her.ONE]]
        yield "variants", tables.accuracy("Trials that she gives no figures for", [one], untabled)
        yield "confusion", tables.confusion(one)
        yield "fixed", tables.fixed_sets(one)
        yield "ranking", ranking.table(one)
    yield from ((f"market_{name.lower()}", tables.beside_the_market(own)) for name, own in studies.items())
    if chosen := studies.get(her.CHOSEN):
        yield "leagues", tables.by_league(chosen)


def _notes(studies: Mapping[str, Study], plot: Path) -> Iterator[str]:
    yield (
        "The first ± is one standard error over matches, and the second over seeds. She published none. Gap is ours "
        "less hers on the 80-90% slice, in units of both together, and Last is the same on the last 10%."
    )
    yield (
        "Her figures are the best of a grid search. Those for GER1 seem to come from the 80-90% slice, although "
        "her final code tests on the last 10%. Our settings are chosen on matches before both."
    )
    yield "Her networks are trained here in far fewer and larger steps, and so at learning rates of their own."
    if one := studies.get(her.ONE):
        picks = np.array(her.CONFUSION[her.WEIGHTED_GNN])
        yield (
            f"Her weighted picks in Table 5.3 are {picks.trace() / picks.sum():.1%} right, which is not the "
            f"{her.ACCURACY[her.ONE][her.WEIGHTED_GNN]:.1f}% of her Table 5.4."
        )
        agreement = ranking.agreement(one)
        yield (
            f"The embedding's rank correlation with Elo runs from {min(agreement):+.2f} to {max(agreement):+.2f} over "
            f"the seeds. Her Figure 5.1 is redrawn in {plot}"
        )
    if her.ALL in studies:
        yield (
            "She had the 2017 edition of the challenge's file, with 52 leagues. Any edition is cut here where that one "
            f"ended. She does not list her chosen leagues, so ours are the {CHOSEN_LEAGUES} largest first divisions."
        )
    if studies.keys() != {her.NHL}:
        yield f"She reports an RPS of {her.RPS[her.GNN]} for the GNN and {her.RPS[her.ELO]} for Elo, on soccer."
    yield (
        "Trees are boosted on ratings. The market is the mean of the books' first prices, which come with "
        "football-data's files and the NHL workbooks. A moneyline has a favourite, but no draw and so no RPS."
    )
    yield from (
        f"The set-up {name} is left out: it needs {needs}." for name, needs in NEEDS.items() if name not in studies
    )

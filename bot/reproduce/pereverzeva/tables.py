"""Our figures, laid out beside hers."""

from collections.abc import Callable, Sequence
from math import hypot

import numpy as np

from bot.reproduce import Cell, Measured, Table
from bot.reproduce.pereverzeva import published as her
from bot.reproduce.pereverzeva.setups import SetUp
from bot.reproduce.pereverzeva.study import TESTED, Study
from models.scoring import Floats, Ints, hits, ranked_scores

COUNT, PERCENT, RPS = ",d", ".1f", ".4f"
SLICES = {"80-90%": (80, 90), "Last 10%": (90, 100)}
OUTCOMES = ("Home", "Draw", "Away")
FEWEST_PRICED = 30

Rows = list[Sequence[Cell]]


def measure(scores: Floats) -> Measured:
    """`scores` has a row for each seed. The error over matches is that of one seed's mean, as her figures are."""
    seeds, matches = scores.shape
    over_seeds = float(scores.mean(axis=1).std(ddof=1) / seeds**0.5) if seeds > 1 else None
    return Measured(float(scores.mean()), float(np.sqrt(scores.var(axis=1).mean() / matches)), over_seeds)


def score(rule: Callable[[Floats, Ints], Floats], set_up: SetUp, said: Floats, places: slice | Ints) -> Floats:
    return np.stack([rule(one[places], set_up.won[places]) for one in said])


def percent_right(set_up: SetUp, said: Floats, places: slice | Ints) -> Measured:
    return measure(100 * score(hits, set_up, said, places))


def gap(ours: Measured, hers: float | None) -> float | None:
    """In standard errors."""
    error = hypot(ours.over_matches, ours.over_seeds or 0)
    return (ours.value - hers) / error if hers and error else None


def matches(studies: Sequence[Study]) -> Table:
    rows: Rows = []
    for own in (study.set_up for study in studies):
        days, (size, teams) = own.history.matches["day"], her.SIZES.get(own.name, (None, None))
        ends = (f"{days.iloc[place]:%Y-%m}" for place in (0, own.part(TESTED).start, -1))
        rows.append((own.name, *ends, len(days), size, own.games.teams, teams))
    counts = dict.fromkeys(("Matches", "Her matches", "Teams", "Her teams"), COUNT)
    return Table("Matches", dict.fromkeys(("Set-up", "From", "At 80%", "To"), "") | counts, rows)


def rates(studies: Sequence[Study]) -> Table:
    rows: Rows = [
        (study.set_up.name, model, len(study.set_up.seeds), rate, her.RATES[study.set_up.name][model])
        for study in studies
        for model, rate in study.rates.items()
    ]
    return Table("Learning rates", {"Set-up": "", "Model": "", "Seeds": COUNT, "Ours": "g", "Hers": "g"}, rows)


def accuracy(title: str, studies: Sequence[Study], models: Sequence[str]) -> Table:
    rows: Rows = []
    for study in studies:
        for model in models:
            own, said, hers = study.set_up, study.forecasts[model], her.ACCURACY[study.set_up.name].get(model)
            ours = [percent_right(own, said, own.part(*ends)) for ends in SLICES.values()]
            rows.append((own.name, model, *ours, hers, *(gap(one, hers) for one in ours)))
    columns = {"Set-up": "", "Model": ""} | dict.fromkeys(SLICES, PERCENT)
    if any(row[len(columns)] for row in rows):
        columns |= {"Hers": PERCENT, "Gap": "+.1f", "Last": "+.1f"}
    return Table(title, columns, [row[: len(columns)] for row in rows])


def confusion(study: Study) -> Table:
    judged = study.set_up.part(80, 90)
    rows: Rows = []
    for model, hers in her.CONFUSION.items():
        picked = study.forecasts[model][:, judged].argmax(axis=2)
        for outcome, name in enumerate(OUTCOMES):
            ours = np.bincount(picked[:, study.set_up.won[judged] == outcome].ravel(), minlength=3) / len(picked)
            rows.append((model, name, *ours.tolist(), *hers[outcome]))
    picks = dict.fromkeys(OUTCOMES, ".1f") | {f"Her {name.lower()}": "d" for name in OUTCOMES}
    return Table("Picks on GER1's 80-90%, a mean over seeds (Table 5.3)", {"Model": "", "Result": ""} | picks, rows)


def fixed_sets(study: Study) -> Table:
    rows: Rows = []
    for first, last in ((80, 90), (90, 100), (85, 100), (80, 100)):
        judged = study.set_up.part(first, last)
        ways = study.gnn.sliding, study.gnn.fixed[judged.start]
        ours = (percent_right(study.set_up, said, judged) for said in ways)
        rows.append((f"{first}-{last}%", *ours, her.FIXED[last - first]))
    columns = {"Matches": ""} | dict.fromkeys(("Sliding", "Fixed", "Hers, fixed"), PERCENT)
    return Table("The GNN's accuracy on GER1, with and without further training (Table 5.6)", columns, rows)


def beside_the_market(study: Study) -> Table:
    places = _comparable(study, np.arange(len(study.set_up.won)))
    priced, market = np.isfinite(study.forecasts[her.MARKET][0, places]).all(), _rps(study, her.MARKET, places)
    rows: Rows = []
    for model in (her.ANN, her.GNN, her.ELO, her.BOOSTED, *([her.MARKET] if priced else [])):
        right, rps = percent_right(study.set_up, study.forecasts[model], places), _rps(study, model, places)
        behind = None if rps is None or market is None or model == her.MARKET else measure(rps - market)
        rows.append((model, right, None if rps is None else measure(rps), behind))
    title = f"{study.set_up.name}, last 20%: {len(places):,} matches, with{'' if priced else 'out'} odds (section 5.5)"
    return Table(title, {"Model": "", "Accuracy": PERCENT, "RPS": RPS, "Less the market's": f"+{RPS}"}, rows)


def by_league(study: Study) -> Table:
    divisions, others = study.set_up.history.matches["division"], (her.ELO, her.BOOSTED, her.MARKET)
    rows: Rows = []
    for division in sorted(set(divisions.iloc[study.set_up.part(TESTED)])):
        places = _comparable(study, np.flatnonzero(divisions == division))
        gnn = measure(score(ranked_scores, study.set_up, study.gnn.sliding, places))
        scores = (_rps(study, model, places) for model in others)
        rows.append((division, len(places), gnn, *(None if rps is None else float(rps.mean()) for rps in scores)))
    columns = {"League": "", "Matches": COUNT} | dict.fromkeys((her.GNN, *others), RPS)
    return Table("RPS in the chosen leagues, on the last 20% (Figure 5.2)", columns, rows)


def _comparable(study: Study, places: Ints) -> Ints:
    """Those of `places` that are tested, and priced if enough are."""
    tested: Ints = places[places >= study.set_up.part(TESTED).start]
    priced: Ints = tested[np.isfinite(study.forecasts[her.MARKET][0, tested, 0])]
    return priced if len(priced) >= FEWEST_PRICED else tested


def _rps(study: Study, model: str, places: Ints) -> Floats | None:
    """None for a market that lacks prices, or gives no chance of a draw."""
    said = study.forecasts[model]
    if model == her.MARKET and not (said[0, places, 1] > 0).all():
        return None
    return score(ranked_scores, study.set_up, said, places)

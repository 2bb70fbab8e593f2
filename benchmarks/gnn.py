"""What the GNN adds to the ensemble, on the imported history: python benchmarks/gnn.py SPORT FROM TO.

Each year's model forecasts twice: as it is, and with the GNN's weight shared among the other members.
"""

import sys
from datetime import date

import numpy as np

from bot.forecasting.walk_forward import WalkForward
from bot.history import store
from bot.home import find_home
from bot.period import Period, midnight
from models.scoring import estimate, log_losses
from models.sport import find_sport
from models.stack import STACKED, Stack


def main(name: str, first: str, last: str) -> None:
    period, history = Period(date.fromisoformat(first), date.fromisoformat(last)), store.load(find_home(), name)
    matches = period.of(history.matches.query("headline and status == 'completed'"))
    sport, opens = find_sport(name), matches["opens_at"]
    walk = WalkForward(find_home(), sport, history, opens.min().to_pydatetime(), opens.max().to_pydatetime())
    gains, shares, outcomes = [], [], list(sport.market.outcomes)
    trained = {swap.happened_at: swap.model for swap in walk.models(lambda _: None)}
    for cutoff, until in zip(walk.cutoffs, [*walk.cutoffs[1:], midnight(date.max)], strict=True):
        own, model = matches[(opens >= cutoff) & (opens < until)], sport.load_model(trained[cutoff])
        assert isinstance(model, Stack)
        whole, place = model.parts["stack"]["weights"], STACKED.index("gnn")
        others, losses = whole * (np.arange(len(whole)) != place), []
        for weights in (whole, others * whole.sum() / others.sum()):
            model.parts["stack"]["weights"] = weights
            table = walk.trainer.study.forecasts(model, own["match_id"].tolist(), sport.market)
            chances = table.query("model == 'ensemble'")[outcomes].to_numpy()
            losses.append(log_losses(chances, own["result"].map(outcomes.index).to_numpy(int)))
        gains.append(losses[0] - losses[1])
        shares.append(whole[place] / whole.sum())
    change = estimate(np.concatenate(gains))
    print(f"{len(matches):,} matches; the GNN's mean share of the stack is {np.mean(shares):.0%}.")
    print(f"Log loss with it, less without: {change.mean:+.5f} ± {change.margin:.5f} (95%, paired by match).")


if __name__ == "__main__":
    main(*sys.argv[1:])

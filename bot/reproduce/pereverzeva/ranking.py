"""The teams of one league as the GNN sees them (Table 5.2 and Figure 5.1)."""

from itertools import zip_longest
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import spearmanr

from bot.home import replacing
from bot.reproduce import Table
from bot.reproduce.pereverzeva.published import LEADERS
from bot.reproduce.pereverzeva.study import Study
from models.teams.baselines.constants import Constants
from models.teams.baselines.ratings import elo_ratings
from models.teams.pereverzeva.ranking import project, wins_less_losses


def table(study: Study) -> Table:
    games, names = study.set_up.games, _names(study)
    balance, elo = wins_less_losses(games), elo_ratings(games, Constants())
    first = project(study.gnn.after[0], balance)[:, 0]
    rows = [
        (names[team], hers, float(first[team]), int(balance[team]), float(elo[team]))
        for team, hers in zip_longest(np.argsort(-first), LEADERS[: games.teams])
    ]
    columns = {"Team": "", "Her leaders": "", "Embedding": "+.2f", "Wins less losses": "+d", "Elo": "+.0f"}
    return Table("GER1 by the first principal component of the first seed's GNN (Table 5.2)", columns, rows)


def agreement(study: Study) -> list[float]:
    """Each seed's rank correlation between that component and Elo."""
    balance, elo = wins_less_losses(study.set_up.games), elo_ratings(study.set_up.games, Constants())
    return [float(spearmanr(project(after, balance)[:, 0], elo).statistic) for after in study.gnn.after]


def plot(study: Study, path: Path) -> None:
    balance, figure = wins_less_losses(study.set_up.games), Figure(figsize=(15, 7.5), layout="constrained")
    figure.suptitle("GER1's embeddings in the GNN, by principal component")
    stages = {"Before training": study.gnn.before[0], "After training": study.gnn.after[0]}
    for axes, (title, embeddings) in zip(figure.subplots(1, 2), stages.items(), strict=True):
        points = project(embeddings, balance)
        dots = axes.scatter(points[:, 0], points[:, 1], c=balance)
        for name, (x, y) in zip(_names(study), points, strict=True):
            axes.annotate(name, (x, y), (4, 3), textcoords="offset points", fontsize=7, parse_math=False)
        axes.set(title=title, xlabel="First component", ylabel="Second component")
    figure.colorbar(dots, label="Wins less losses")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)


def _names(study: Study) -> list[str]:
    history, rows = study.set_up.history, study.set_up.games.rows
    ids = {number: team for side in "ab" for number, team in zip(rows[side], history.matches[side], strict=True)}
    return [str(history.competitors.at[ids[number], "name"]) for number in sorted(ids)]

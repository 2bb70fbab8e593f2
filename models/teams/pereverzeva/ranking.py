"""Teams ranked by their embeddings (section 5.1.1)."""

import numpy as np

from models.scoring import Floats
from models.teams.baselines.games import Games


def wins_less_losses(games: Games) -> Floats:
    lead = 1.0 - games.rows["won"]
    return np.asarray(np.bincount(games.rows["a"], lead, games.teams) - np.bincount(games.rows["b"], lead, games.teams))


def project(embeddings: Floats, guide: Floats) -> Floats:
    """Each team's first two principal components. A component has no sign of its own, so the first follows `guide`."""
    left, sizes, _ = np.linalg.svd(embeddings - embeddings.mean(axis=0), full_matrices=False)
    found = np.pad(left * sizes, ((0, 0), (0, 1)))[:, :2]
    return np.asarray(found * (1 if found[:, 0] @ guide >= 0 else -1))

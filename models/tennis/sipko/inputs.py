"""From each player's values to a model's inputs: differences, interactions and scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from models.scoring import Floats
from models.tennis.sipko.examples import Examples
from models.tennis.sipko.features import NAMES

# Rankings narrow the spread of forecasts, so he leaves them out.
PLAIN = tuple(name for name in NAMES if name not in ("RANK", "POINTS"))
_FACTORS = [name for name in PLAIN if name not in ("RETIRED", "COMPLETE")]  # one is binary, one already a product
WITH_INTERACTIONS = (*PLAIN, *map("_".join, combinations(_FACTORS, 2)))
UNSCALED = ("DIRECT", "RETIRED")


def _difference(examples: Examples, name: str) -> Floats:
    """A product is taken for each player before the difference, which keeps it antisymmetric."""
    values = examples.players[:, :, [NAMES.index(factor) for factor in name.split("_")]].prod(axis=2)
    return np.asarray(values[:, 0] - values[:, 1])


@dataclass(frozen=True)
class Inputs:
    """Scales to unit variance without centring, so that a missing value can be 0: no edge to either player."""

    scales: dict[str, float]

    @classmethod
    def measure(cls, training: Examples, names: Sequence[str]) -> "Inputs":
        """Of those among `names` that the training matches have."""
        scales = {}
        for name in names:
            values = _difference(training, name)
            values = values[np.isfinite(values)]
            if values.any():
                scales[name] = 1.0 if name in UNSCALED else float(np.sqrt(np.mean(values**2)))
        return cls(scales)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.scales)

    def __call__(self, examples: Examples) -> Floats:
        columns = np.empty((len(examples), len(self.scales)))
        for column, (name, scale) in enumerate(self.scales.items()):
            columns[:, column] = _difference(examples, name) / scale
        return np.nan_to_num(columns, posinf=0, neginf=0)

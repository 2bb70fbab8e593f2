"""What her networks look like, and how they are trained. The defaults are hers for one league."""

from enum import StrEnum
from math import log

from msgspec import Struct


class Layer(StrEnum):
    GRAPH_CONV = "GraphConv"
    GCN = "GCNConv"
    CHEBYSHEV = "ChebConv"


class Weighting(StrEnum):
    LINEAR = "linear"  # Eq. 4.1
    EXPONENTIAL = "exponential"  # Eq. 4.2


class Design(Struct, frozen=True):
    embedding: int = 3
    convolutions: tuple[int, ...] = ()  # widths; none makes the embedding ANN
    hidden: tuple[int, ...] = (4, 4)  # she counts the output as one more linear layer
    layer: Layer = Layer.GRAPH_CONV
    weighting: Weighting = Weighting.LINEAR
    subtract: bool = False  # the away side from the home side, in place of concatenating them
    dropout: float = 0.1


class Schedule(Struct, frozen=True):
    """Lengths count matches."""

    rate: float = 0.001
    stride: int = 9  # forecast before the window slides on
    window: int = 360
    batch: int = 9
    epochs: int = 30
    growth: float | None = 1.5  # the base of the logarithm by which epochs grow
    effort: float = 1.0  # the share of those epochs that is run
    decay: float = 0.0  # she tried 0.2
    decay_every: int = 450
    weighted: bool = False  # by class, as in Eq. 5.1

    def rate_at(self, match: int) -> float:
        """Eq. 4.4."""
        return float(self.rate * (1 - self.decay) ** (match // self.decay_every))

    def epochs_at(self, match: int) -> int:
        """Eq. 4.5, as her code has it: the logarithm is added to the first window's epochs, not to the last one's."""
        return max(1, round(self.effort * (self.epochs + (int(log(match + 1, self.growth)) if self.growth else 0))))

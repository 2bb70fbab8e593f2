"""The figures that Sipko published, to print beside ours. Nothing is computed from them."""

from typing import NamedTuple

from models.tennis.sipko.selection import Approach

LOGISTIC, INTERACTIONS, ANN = "Logistic regression", "With interactions", "Bagged ANN"
COMMON_OPPONENT, BARNETT_CLARKE = "Common-opponent", "Barnett-Clarke"
EVERYTHING, BY_LOG_LOSS, BY_ROI = "No selection", "log loss", "ROI"

TRAINING_MATCHES, VALIDATION_MATCHES, TEST_MATCHES = 39_000, 6_200, 6_315  # the first two are approximate


class Selected(NamedTuple):
    features: int
    log_loss: float
    roi: float


PLAIN_SELECTION: dict[tuple[str, str], Selected] = {  # Table 4.1
    (Approach.BACKWARD, BY_LOG_LOSS): Selected(12, 0.5764, 0.071),
    (Approach.FORWARD, BY_LOG_LOSS): Selected(13, 0.5743, 0.097),
    (Approach.RFE, BY_LOG_LOSS): Selected(7, 0.5765, 0.070),
    (Approach.BACKWARD, BY_ROI): Selected(7, 0.5803, 0.082),
    (Approach.FORWARD, BY_ROI): Selected(4, 0.5799, 0.113),
    (Approach.RFE, BY_ROI): Selected(20, 0.5762, 0.078),
    (EVERYTHING, ""): Selected(20, 0.5762, 0.078),
}
INTERACTION_SELECTION: dict[tuple[str, str], Selected] = {  # Table 5.1
    (Approach.BACKWARD, BY_LOG_LOSS): Selected(57, 0.5737, 0.082),
    (Approach.FORWARD, BY_LOG_LOSS): Selected(23, 0.5753, 0.078),
    (Approach.RFE, BY_LOG_LOSS): Selected(6, 0.5775, 0.063),
    (EVERYTHING, ""): Selected(173, 0.5745, 0.084),
}

# Table B.2
FEATURES = ("SERVEADV", "DIRECT", "FATIGUE", "ACES", "TPW", "DF", "BP", "RETIRED", "COMPLETE", "NA", "W1SP", "A1S")


class Volume(NamedTuple):
    bets: int
    staked: float
    profit: float
    bankroll: float | None = None  # from 100, in section 7.2.3


VOLUME = {  # Table 7.1
    LOGISTIC: Volume(3181, 709.53, 29.59),
    INTERACTIONS: Volume(3140, 670.69, 27.39),
    ANN: Volume(3183, 695.60, 30.26, 1051.55),
    COMMON_OPPONENT: Volume(2515, 489.10, 11.75, 58.41),
}

"""Features as the two matrices that the models take, and the topics under which they explain a forecast."""

import numpy as np

from models.scoring import Floats
from models.teams.country import MEMORIES, SURPRISES
from models.teams.features import PROFILE, SETTING, Features

_OWN = (*(PROFILE.names or ())[:-1], *(f"{name}_{length:g}" for length in MEMORIES for name in SURPRISES))
_SETTING: tuple[str, ...] = SETTING.names or ()

# Figures whose mean over the two teams says what kind of match it is, rather than who is better.
_SHARED = (
    *("experience", "rest", "back_to_back", "title_race", "chase", "relegation_fight", "safe", "position"),
    *("doomed", "idle_hands"),
    *("priced_4", *(f"{name}_{length}" for name in ("draws", "total") for length in (1, 4, 15, 60))),
)
_GROUNDS = (*(f"ground_{length}" for length in (4, 15, 60)), "ground_goals_60", "ground_goals_200")
_LEADS = tuple(name for name in _OWN if not name.startswith(("ground", "priced", "draws", "total")))
_CONTEXT = ("spread", "goals", "draws", "tier", "progress", "opening_weeks", "closing_weeks", "series", "pairing_draws")
_SIDED = ("rating", "price_rating", "home", "pairing_price", "return_price", "pairing_goals", "return_goals")
# A sided figure, and what makes it count for more or less.
_PRODUCTS = (
    *(("price_rating", part) for part in ("goals", "spread", "opening_weeks", "closing_weeks", "mismatch", "series")),
    *(("home", part) for part in ("home_edge", "tier", "opening_weeks", "closing_weeks", "series", *_GROUNDS)),
    *(("home", part) for part in ("rest", "back_to_back", "safe", "relegation_fight")),
    *((figure, "unpriced") for figure in ("safe", "relegation_fight", "points")),
    *(("price_rating", part) for part in ("safe", "relegation_fight")),
    *((figure, "unpriced") for figure in ("rating", "price_rating", "home", "moved", "experience")),
    *((f"{figure}_{length}", "unpriced") for figure in ("goals", "result", "expected") for length in (1, 4, 15, 60)),
    *((f"{figure}_{length}", "opening_weeks") for figure in ("goals", "price", "on_target") for length in (1, 4)),
)

ODD = (*_SIDED, *_LEADS, *(f"{figure}*{part}" for figure, part in _PRODUCTS))
EVEN = (*_CONTEXT, "mismatch", *(f"both_{figure}" for figure in _SHARED))

# The first topic with a word in an input's name claims it; "Ratings" takes the rest.
_TOPICS = {
    "Ratings": ("rating",),
    "Home ground": ("home",),
    "Head to head": ("pairing", "return"),
    "Past market prices": ("price", "move_", "handicap"),
    "Rest and travel": ("rest", "back_to_back", "tired", "travelled", "trip", "overtime", "load"),
    "League table": (
        "position",
        "points",
        "title",
        "chase",
        "relegation",
        "safe",
        "doomed",
        "clinched",
        "idle",
        "moved",
    ),
    "Shots and corners": ("shots", "on_target", "corners"),
    "Recent results": ("goals", "result", "half_time", "red_cards"),
}


def topic(name: str) -> str:
    return next((title for title, words in _TOPICS.items() if any(word in name for word in words)), "Ratings")


def _places(names: tuple[str, ...], among: tuple[str, ...]) -> list[int]:
    return [among.index(name) for name in names]


# Columns of the one table that `matrices` lays out: the setting, each figure's difference, its mean, and two more.
_ALL = (*_SETTING, *_OWN, *(f"both_{name}" for name in _OWN), "mismatch", "unpriced")
_PLAIN, _EVEN = _places((*_SIDED, *_LEADS), _ALL), _places(EVEN, _ALL)
_FIGURES = _places(tuple(figure for figure, _ in _PRODUCTS), _ALL)
_PARTS = _places(tuple(f"both_{part}" if part in _OWN else part for _, part in _PRODUCTS), _ALL)
_LEAD, _PRICED = _ALL.index("price_rating"), _ALL.index("both_priced_4")


def matrices(features: Features) -> tuple[Floats, Floats]:
    """`ODD`, which says who is better, and `EVEN`, which says what kind of match it is. Both are single precision."""
    own = features.profiles.view(np.float32).reshape(-1, 2, len(_OWN))
    setting = features.settings[:, None].view(np.float32)
    table = np.hstack([setting, own[:, 0] - own[:, 1], (own[:, 0] + own[:, 1]) / 2, np.empty((len(own), 2), "f4")])
    table[:, -2], table[:, -1] = np.abs(table[:, _LEAD]), 1 - table[:, _PRICED]
    return np.hstack([table[:, _PLAIN], table[:, _FIGURES] * table[:, _PARTS]]), table[:, _EVEN]

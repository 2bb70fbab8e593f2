"""Features as the two matrices that the models take, and the topics under which they explain a forecast."""

import numpy as np

from models.scoring import Floats
from models.tennis.features import CONTEXT, PROFILE, Features

_OWN: tuple[str, ...] = PROFILE.names or ()

# A player's figure, and the part of the setting that makes it count for more or less.
_PRODUCTS = (
    *(
        ("price_rating", part)
        for part in ("five_sets", "slam", "clay", "grass", "late_round", "serve_level", "evidence")
    ),
    *(("aces", part) for part in ("pace", "grass", "clay", "indoor")),
    *(("on_clay", "grass"), ("on_grass", "grass"), ("serve_bias", "pace"), ("games_day", "five_sets")),
    *(("log_rank", "slam"), ("tour_experience", "slam"), ("tour_experience", "grass"), ("age", "five_sets")),
)
_USUAL = {"serve_level": 0.6, "evidence": 1.5}
# Figures whose mean over the two players says what kind of match it is.
_SHARED = ("price_spread", "skill", "returning", "aces", "age", "layoff", "played_here", "on_tour", "on_surface")

ODD = (*_OWN, *(f"{figure}*{part}" for figure, part in _PRODUCTS))
EVEN = (*CONTEXT, *(f"both_{figure}" for figure in _SHARED))

# The first topic with a word in an input's name claims it; "Ratings" takes the rest.
_TOPICS = {
    "Past market prices": ("favour",),
    "Head to head": ("meetings", "sipko_direct"),
    "Home and venue": ("home", "venue"),
    "Surface and pace": ("surface", "on_clay", "on_grass", "aces*", "*pace"),
    "Rest and workload": ("games", "layoff", "quit", "fatigue", "retired", "played_here"),
    "Recent form": ("form", "surprise", "wins", "last_", "qualifier"),
    "Age and experience": ("age", "youth", "veteran", "experience"),
    "Ranking": ("rank", "points", "wild_card", "on_tour"),
    "Serve and return": ("sipko", "serve_bias", "returning", "aces", "double_faults", "clutch"),
}


def topic(name: str) -> str:
    found = (title for title, words in _TOPICS.items() if any(word in name for word in words))
    return "Serve and return" if name == "serve" else next(found, "Ratings")


_FIGURES = [_OWN.index(figure) for figure, _ in _PRODUCTS]
_PARTS = [CONTEXT.index(part) for _, part in _PRODUCTS]
_CENTRES = np.array([_USUAL.get(part, 0.0) for _, part in _PRODUCTS])
_BOTH = [_OWN.index(figure) for figure in _SHARED]


def matrices(features: Features) -> tuple[Floats, Floats]:
    """`ODD`, which changes sign when the players swap, and `EVEN`, which does not."""
    own = features.profiles.view(np.float32).reshape(-1, 2, len(_OWN))
    context = features.settings[:, None].view(np.float32)[:, : len(CONTEXT)].astype(float)
    lead = np.subtract(own[:, 0], own[:, 1], dtype=float)
    odd = np.hstack([lead, lead[:, _FIGURES] * (context[:, _PARTS] - _CENTRES)])
    return odd, np.hstack([context, own[:, :, _BOTH].mean(axis=1, dtype=float)])

"""Every constant and hyper-parameter of the tennis forecaster. The built-in ones were chosen on matches before 2015."""

from models.stack import Training
from models.tennis.kalman import Constants


class Recipe(Training, frozen=True, kw_only=True):
    ratings: tuple[Constants, Constants]  # from play alone, and with past prices


# ATP from play, ATP with prices, WTA from play, WTA with prices.
_CONSTANTS = {
    "game_weight": (1.44, 0.579, 1.1, 0.784),
    "win_weight": (0.248, 0.119, 0.0807, 0.0523),
    "ace_weight": (0.489, 0.518, 0.544, 0.454),
    "points_per_game": (0.418, 0.492, 0.443, 0.434),
    "noise": (0.711, 0.354, 0.491, 0.291),
    "noise_power": (0.925, 0.828, 0.942, 0.908),
    "minor_noise": (1.32, 2.07, 1.09, 1.6),
    "qualifying_noise": (1.09, 1.58, 0.988, 1.33),
    "team_noise": (1.33, 1.48, 1.18, 1.46),
    "price_noise": (0.0, 0.158, 0.0, 0.18),
    "price_scale": (0.0, 2.55, 0.0, 2.94),
    "debut_spread": (0.416, 0.384, 1.32, 1.12),
    "debut_qualifying": (0.206, 0.233, 0.176, 0.17),
    "debut_challenger": (0.21, 0.254, 0.643, 0.643),
    "debut_itf": (0.604, 0.5, 0.328, 0.305),
    "debut_rank": (0.347, 0.404, 0.542, 0.484),
    "drift": (0.0186, 0.0246, 0.0278, 0.0281),
    "youth_drift": (0.0924, 0.11, 0.0889, 0.0988),
    "peak_age": (30.3, 30.2, 33.4, 32.8),
    "growth": (0.0227, 0.0192, 0.0184, 0.017),
    "decline": (0.00185, 0.0018, 0.00185, 0.0018),
    "form_spread": (0.0229, 0.0162, 0.0253, 0.0215),
    "form_life": (0.118, 0.104, 0.0846, 0.0895),
    "week_spread": (0.0151, 0.011, 0.0168, 0.013),
    "week_life": (0.0103, 0.0113, 0.00919, 0.00856),
    "hard_spread": (0.0134, 0.0127, 0.00634, 0.006),
    "clay_spread": (0.097, 0.109, 0.0258, 0.0229),
    "grass_spread": (0.0174, 0.0182, 0.0215, 0.0204),
    "indoor_spread": (0.00785, 0.00636, 0.00711, 0.00706),
    "slam_spread": (0.0021, 0.00139, 0.00297, 0.00281),
    "pace_spread": (0.00281, 0.00241, 0.00524, 0.00397),
    "clay_on_grass": (0.474, 0.463, 0.538, 0.51),
    "surface_life": (40.5, 49.8, 10.6, 10.4),
    "layoff_from": (0.0493, 0.0438, 0.0298, 0.0314),
    "layoff_form": (0.161, 0.115, 0.122, 0.101),
    "layoff_skill": (0.00684, 0.0113, 0.00359, 0.00415),
    "layoff_spread": (0.0314, 0.0233, 0.0106, 0.00756),
    "quit_form": (0.0593, 0.0515, 0.0728, 0.0655),
    "home_edge": (0.106, 0.0813, 0.0699, 0.0619),
    "scale": (2.44, 3.02, 2.72, 3.21),
    "five_sets": (1.29, 1.26, 1.3, 1.3),
    "caution": (4.29, 4.17, 2.75, 3.3),
}


def _ratings(first: int) -> tuple[Constants, Constants]:
    play, price = (Constants(**{name: row[i] for name, row in _CONSTANTS.items()}) for i in (first, first + 1))
    return play, price


BUILT_IN = {"atp": Recipe(ratings=_ratings(0)), "wta": Recipe(ratings=_ratings(2))}

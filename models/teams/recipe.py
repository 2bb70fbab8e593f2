"""Every constant and hyper-parameter for soccer and hockey. The built-in ones were chosen before July 2015."""

from datetime import date

from msgspec import Struct

from models.bag import BagSettings
from models.gnn import GnnSettings
from models.stack import Training


class Constants(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Strength is in goals, times are in years, and spreads are variances."""

    noise: float  # of goals alone, as a reading
    goal_weight: float = 1.0  # where there are statistics, the reading is this much of the goals...
    shot_weight: float = 0.0  # ...plus these of shots, shots on target and corners
    target_weight: float = 0.0
    corner_weight: float = 0.0
    stat_noise: float = 0.0  # of that reading; 0 leaves statistics out
    price_noise: float = 0.0  # of a sharp closing price as a reading; 0 leaves prices out
    soft_noise: float = 0.0  # of any other price
    # The price is older than the match, so the reading is the price moved this far toward the play...
    reaction: float = 0.0
    stat_reaction: float = 0.0  # ...or this far, with statistics
    late_noise: float = 0.0  # added to either in a season's last match, when many teams are not trying
    fatigue: float = 0.0  # the strength lost by having played the day before
    price_scale: float = 1.0  # from the rating to the market's log-odds
    drift: float
    summer_spread: float
    summer_pull: float  # toward the division's mean
    move_spread: float  # on promotion or relegation
    move_pull: float
    promoted: float = 0.0  # is taken from a promoted side's strength, after the pull
    relegated: float = 0.0  # is added to a relegated side's
    debut_spread: float
    debut: float = 0.0  # how much weaker than its division a newcomer is
    level: float  # a new division's home edge, or its level
    level_spread: float
    level_drift: float
    scale: float = 1.0  # from strength to log-odds
    caution: float = 0.0  # how much the variance pulls a forecast toward evens


Ratings = tuple[Constants, Constants, Constants, Constants]  # from play, with past prices, for goals, for draws


class Recipe(Training, frozen=True, kw_only=True):
    ratings: Ratings
    draw_ridge: float = 300.0
    stack_ridge: float = 30.0
    chosen_until: date = date(2015, 6, 30)


def _ratings(first: int) -> Ratings:
    play, price, goals, draws = (
        Constants(**{name: float(row[first + i]) for name, row in _CONSTANTS.items()}) for i in range(4)
    )
    return play, price, goals, draws


# Soccer from play, with prices, for goals and for draws; then the same for hockey.
_CONSTANTS: dict[str, tuple[float, ...]] = {
    "noise": (2.2, 2.7, 2.7, 25, 4.07, 6, 4.7, 25),
    "goal_weight": (0.491, 0.438, 0.5, 1, 1, 1, 1, 1),
    "shot_weight": (0.0181, 0.0395, 0.0316, 0, 0, 0, 0, 0),
    "target_weight": (0.0621, 0.0482, 0.0676, 0, 0, 0, 0, 0),
    "corner_weight": (0.0413, 0.0408, 0, 0, 0, 0, 0, 0),
    "stat_noise": (0.68, 1, 1.5, 0, 0, 0, 0, 0),
    "price_noise": (0, 0.0119, 0.0279, 0.00456, 0, 0.00795, 0.0207, 0),
    "soft_noise": (0, 0.00844, 0.0324, 0.0491, 0, 0.03, 0.05, 0),
    "reaction": (0, 0.0665, 0.0918, 0.00448, 0, 0.0628, 0.0723, 0),
    "stat_reaction": (0, 0.124, 0.129, 0, 0, 0, 0, 0),
    "late_noise": (0, 0.0277, 0.0293, 0.00225, 0, 0.01, 0, 0),
    "fatigue": (0, 0, 0, 0, 0.166, 0.192, 0, 0),
    "price_scale": (1, 1.72, 1, 1, 1, 0.681, 1, 1),
    "drift": (0.0391, 0.0916, 0.0118, 0.0017, 0.0299, 0.0903, 0.0637, 0.0002),
    "summer_spread": (0.0195, 0.00514, 0.00104, 1.05e-05, 0.0437, 0.00833, 0.00108, 0.0001),
    "summer_pull": (0.08, 0.0697, 0.141, 0.364, 0.261, 0.364, 0.218, 0.2),
    "move_spread": (0.0146, 0.0121, 0.00146, 0.000201, 0.03, 0.03, 0.02, 0.002),
    "move_pull": (0.187, 0.234, 0.568, 0.461, 0.5, 0.5, 0.4, 0.4),
    "promoted": (0.441, 0.397, 0, 0, 0, 0, 0, 0),
    "relegated": (0.37, 0.333, 0, 0, 0, 0, 0, 0),
    "debut_spread": (0.119, 0.0512, 0.00769, 0.0014, 0.2, 0.2, 0.05, 0.0002),
    "debut": (0.274, 0.232, 0, 0, 0.5, 0.5, 0, 0),
    "level": (0.42, 0.42, 2.6, -0.25, 0.25, 0.25, 5.4, -0.4),
    "level_spread": (0.02, 0.02, 0.1, 0.04, 0.005, 0.005, 0.1, 0.005),
    "level_drift": (0.00072, 0.000694, 0.0364, 0.00964, 1.89e-05, 0.00211, 0.0285, 0.001),
    "scale": (1.55, 1.71, 1, 1, 0.83, 0.7, 1, 1),
    "caution": (1.25, 2.82, 0, 0, 0.633, 7.47, 0, 0),
}

BUILT_IN = {
    "soccer": Recipe(
        ratings=_ratings(0),
        years=8,
        half_life=4.0,
        price_share=0.9,
        graph_price_share=0.9,
        ridge=150.0,
        tilt_ridge=300.0,
        bag=BagSettings(decay=0.15),
        gnn=GnnSettings(epochs=3),
    ),
    "hockey": Recipe(
        ratings=_ratings(4),
        price_share=0.9,
        graph_price_share=0.9,
        ridge=1500.0,
        draw_ridge=3000.0,
        bag=BagSettings(decay=1.5),
        gnn=GnnSettings(epochs=4),
    ),
}

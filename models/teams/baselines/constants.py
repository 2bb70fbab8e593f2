"""Each baseline's constants, chosen on matches before July 2015 by `benchmarks/baselines.py --tune`."""

from msgspec import Struct


class Constants(Struct, frozen=True):
    usual: tuple[float, float, float] = (0.45, 0.27, 0.28)  # the shares of (a, draw, b) in a division with no past

    poisson_goals: float = 1.2  # an away side's, in a division with no past
    poisson_half_life: float = 300.0  # days
    poisson_ridge: float = 10.0
    poisson_tier: float = 0.15  # the attack and the defence expected of a team fall by this for each tier down

    elo_k: float = 20.0
    elo_gamma: float = 1.0

    pi_lambda: float = 0.035
    pi_gamma: float = 0.7

    berrar_alpha: float = 5.0
    berrar_beta_a: float = 1.0
    berrar_beta_b: float = 1.0
    berrar_gamma_a: float = -0.85
    berrar_gamma_b: float = -1.25
    berrar_attack: float = 0.02
    berrar_defence: float = 0.02

    pagerank_half_life: float = 300.0
    pagerank_doubt: float = 1.0  # every pair starts with this many matches of shared points


CONSTANTS = {
    "soccer": Constants(),
    "hockey": Constants(
        usual=(0.43, 0.23, 0.34), poisson_goals=2.6, berrar_alpha=8.0, berrar_gamma_a=-0.6, berrar_gamma_b=-0.75
    ),
}

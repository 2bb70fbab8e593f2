"""Each baseline's constants, chosen on July 2011 to June 2015 by `benchmarks/baselines.py SPORT --tune`."""

from msgspec import Struct


class Constants(Struct, frozen=True):
    usual: tuple[float, float, float] = (0.45, 0.27, 0.28)  # the shares of (a, draw, b) in a division with no past

    poisson_goals: float = 1.2  # an away side's, in a country with no past
    poisson_half_life: float = 259.0  # days
    poisson_ridge: float = 5.34
    poisson_tier: float = 0.246  # the attack and the defence expected of a team fall by this for each tier down

    elo_k: float = 21.7
    elo_gamma: float = 1.17

    pi_lambda: float = 0.0421
    pi_gamma: float = 1.0

    berrar_alpha: float = 5.0
    berrar_beta_a: float = 1.34
    berrar_beta_b: float = 1.28
    berrar_gamma_a: float = -0.737
    berrar_gamma_b: float = -0.728
    berrar_attack: float = 0.0253
    berrar_defence: float = 0.0292

    pagerank_half_life: float = 264.0
    pagerank_doubt: float = 3.24  # every pair starts with this many matches of shared points


CONSTANTS = {
    "soccer": Constants(),
    "hockey": Constants(
        usual=(0.43, 0.23, 0.34),
        poisson_goals=2.6,
        poisson_half_life=280.0,
        poisson_ridge=38.6,
        elo_k=10.0,
        elo_gamma=0.767,
        pi_lambda=0.0235,
        berrar_alpha=8.0,
        berrar_beta_a=0.543,
        berrar_beta_b=0.547,
        berrar_gamma_a=-1.4,
        berrar_gamma_b=-1.37,
        berrar_attack=0.0124,
        berrar_defence=0.0148,
        pagerank_half_life=267.0,
        pagerank_doubt=3.94,
    ),
}

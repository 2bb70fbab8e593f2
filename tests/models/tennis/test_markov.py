import random
from collections import Counter

import pytest

from models.tennis.markov import Matchup, likelihood, race, win_probability
from models.tennis.scoreline import FinalSet, Rules, Score, parse

SERVES = (0.68, 0.63)
EVERY_FORMAT = [Rules(best_of, final_set) for best_of in (3, 5) for final_set in FinalSet]


def play(score, rules, rng):
    while not rules.is_over(score.sets_won):
        yield score
        score = score.after_point(rng.random() < (SERVES[0] if score.a_serves else 1 - SERVES[1]), rules)
    yield score


@pytest.mark.parametrize(("serve", "hold"), [(0.5, 0.5), (0.60, 0.735729), (0.65, 0.829645)])
def test_known_holds(serve, hold):
    assert race(serve, serve, (0, 0), 4) == pytest.approx(hold, abs=1e-6)


@pytest.mark.parametrize("best_of", [3, 5])
def test_the_fast_kernel_agrees_with_the_whole_model_and_is_symmetric(best_of):
    p = win_probability(*SERVES, best_of)
    assert p == pytest.approx(Matchup(SERVES, Rules(best_of), spread=0).win())
    assert p == pytest.approx(1 - win_probability(*SERVES[::-1], best_of))


@pytest.mark.parametrize("rules", EVERY_FORMAT, ids=str)
def test_every_price_is_the_mean_of_the_prices_a_point_later(rules):
    """With the right end values, this is the whole definition of the model."""
    matchup, rng = Matchup(SERVES, rules, spread=0), random.Random(1)
    level = " ".join(["6-4 6-7"] * (rules.best_of // 2))
    late = parse(f"{level} {'0-0' if rules.final_set is FinalSet.MATCH_TIEBREAK else '6-6'}", False, rules)
    scores = [*list(play(Score(), rules, rng))[:-1:7], *list(play(late, rules, rng))[:-1]]
    if rules.final_set in (FinalSet.TIEBREAK_AT_12, FinalSet.ADVANTAGE):
        scores += list(play(late._replace(games=(12, 12)), rules, rng))[:-1]

    def prices(score):
        return matchup.win(score), sum(games * chance for games, chance in matchup.total_games(score).items())

    for score in scores:
        point = SERVES[0] if score.a_serves else 1 - SERVES[1]
        won, lost = prices(score.after_point(True, rules)), prices(score.after_point(False, rules))
        assert prices(score) == pytest.approx([point * w + (1 - point) * x for w, x in zip(won, lost, strict=True)])


def test_distributions_match_a_simulation():
    rules, rng, runs = Rules(3, FinalSet.ADVANTAGE), random.Random(2), 2000
    matches = [list(play(Score(), rules, rng)) for _ in range(runs)]
    matchup = Matchup(SERVES, rules, spread=0)
    sets = Counter(match[-1].sets_won for match in matches)
    assert matchup.set_scores() == pytest.approx({score: count / runs for score, count in sets.items()}, abs=0.03)
    short = sum(sum(map(sum, match[-1].sets)) <= 22 for match in matches) / runs
    assert sum(p for games, p in matchup.total_games(Score()).items() if games <= 22) == pytest.approx(short, abs=0.03)
    score = parse("6-3 0-1 15-0", True, rules)
    seen = sum(score in match for match in matches) / runs
    assert likelihood(SERVES, rules, score) == pytest.approx(seen, abs=0.015)


def test_the_longest_match_on_record_can_be_priced():
    rules = Rules(5, FinalSet.ADVANTAGE)
    assert 0.5 < Matchup((0.8, 0.8), rules).win(parse("6-4 3-6 6-7 7-6 69-68", False, rules)) < 0.6


@pytest.mark.parametrize("p", [0.003, 0.3, 0.5, 0.95])
@pytest.mark.parametrize("spread", [0, 0.03])
def test_serves_are_found_for_a_price(p, spread):
    matchup = Matchup.priced_at(p, 0.64, Rules(5, FinalSet.TIEBREAK_TO_10), spread)
    assert matchup.win() == pytest.approx(p, abs=1e-6)
    assert sum(matchup.serves) / 2 == pytest.approx(0.64)
    assert sum(matchup.total_games().values()) == pytest.approx(1)


def test_a_bad_start_counts_against_the_favourite_beyond_the_score():
    rules = Rules()
    plain, usual = Matchup.priced_at(0.8, 0.64, rules, spread=0), Matchup.priced_at(0.8, 0.64, rules)
    thrashed, edged = parse("0-6", True, rules), parse("6-7", True, rules)
    assert plain.win(thrashed) == pytest.approx(plain.win(edged))
    assert usual.win(thrashed) < usual.win(edged) < plain.win(edged)
    assert usual.set_scores()[2, 0] > plain.set_scores()[2, 0]

"""A short run of `benchmarks/kills.py`."""

from tests.killing import Trial


async def test_no_bet_is_lost_or_doubled_by_kills_dropped_replies_and_repeated_messages(tmp_path):
    trial = Trial(tmp_path, seed=1)
    differences = await trial.run(kills=6)
    assert {name: count for name, count in differences.items() if count} == {}
    assert trial.counts["orders at the venue"] >= 3

from bot.clock import SimulatedClock, WallClock
from tests.builders import START, hour


async def test_simulated_time_jumps_and_never_runs_back():
    clock = SimulatedClock(START)
    await clock.sleep_until(hour(2))
    await clock.sleep_until(hour(1))
    assert clock.now() == hour(2)


async def test_the_wall_clock_does_not_wake_early():
    clock = WallClock(START, speed=20 * 3600)
    await clock.sleep_until(hour(1))
    assert clock.now() > hour(0.5)

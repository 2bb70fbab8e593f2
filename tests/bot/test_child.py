import asyncio
import os

import pytest

from bot.child import Child, elsewhere
from models.errors import UserError


async def test_a_child_says_when_its_process_fails_and_starts_another():
    child = Child()
    try:
        with pytest.raises(UserError, match="could not be read"):
            await child(os._exit, 1)
        assert await child(asyncio.sleep, 0, "awake") == "awake"
    finally:
        await child.close()


async def test_a_process_that_dies_is_reported_and_one_that_is_cancelled_is_killed():
    assert await elsewhere("os:getpid") != os.getpid()
    with pytest.raises(UserError, match="ended early"):
        await elsewhere("os:_exit", 9)
    with pytest.raises(TimeoutError):  # which comes only once the process has gone
        await asyncio.wait_for(elsewhere("time:sleep", 3600), 0.1)


@pytest.mark.parametrize("started", [False, True])
async def test_closing_fails_the_job_in_hand_and_those_behind_it_and_leaves_no_process(started):
    child = Child()
    if started:
        await child(asyncio.sleep, 0)
    jobs = [asyncio.create_task(child(asyncio.sleep, 3600)) for _ in range(2)]
    await asyncio.sleep(0)
    await child.close()
    assert [type(job.exception()) for job in jobs] == [UserError, UserError]
    with pytest.raises(UserError):  # as when a browser that has left is still being answered
        await child(asyncio.sleep, 0)

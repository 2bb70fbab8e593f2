import pytest

from tests.fakes.slack import TOKEN, FakeSlack


@pytest.fixture
async def slack(monkeypatch):
    async with FakeSlack.running() as fake:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", fake.webhook)
        monkeypatch.setenv("SLACK_APP_TOKEN", TOKEN)
        yield fake


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr("bot.modes.live.TICK", 0.02)

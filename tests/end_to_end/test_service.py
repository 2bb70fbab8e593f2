"""The image's own command and health check, outside any container."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from bot.control.pulse import read_pulse
from bot.web.token import ADDRESS_FILE
from tests.commands import FAIRLINE, fairline

DOCKERFILE = (Path(__file__).parents[2] / "docker" / "Dockerfile").read_text()
[_, *HEALTH_CHECK], COMMAND = map(json.loads, re.findall(r"CMD (\[.*\])", DOCKERFILE))
CONFIG = 'sports = ["soccer"]\n[betting]\nstrategy = "price-only"\n[dashboard]\nport = 0\n[feeds.folder]\n'


def test_it_is_healthy_while_it_runs_even_if_halted_and_sigterm_stops_it_cleanly(home):
    home.mkdir()
    (home / "fairline.toml").write_text(CONFIG)
    fairline(home, "halt")
    with subprocess.Popen([FAIRLINE, *COMMAND], env=os.environ, stderr=subprocess.PIPE, text=True) as bot:
        try:
            give_up = time.monotonic() + 60
            while not (read_pulse(home) and (home / ADDRESS_FILE).exists()):
                assert bot.poll() is None, bot.stderr.read()
                assert time.monotonic() < give_up
                time.sleep(0.05)
            assert "halted" in fairline(home, *HEALTH_CHECK).stdout
            address = (home / ADDRESS_FILE).read_text().rstrip("/")
            with build_opener(ProxyHandler({})).open(f"{address}/healthz") as reply:
                assert reply.status == 200
            bot.terminate()
            assert (bot.wait(30), "Traceback" in bot.stderr.read()) == (0, False)
        finally:
            bot.kill()
    assert "without warning" not in fairline(home, *HEALTH_CHECK, ok=False).stdout

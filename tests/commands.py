"""Fairline as users run it: a real process, which must never end in a traceback."""

import os
import subprocess
import sys
from pathlib import Path

FAIRLINE = str(Path(sys.executable).with_name("fairline"))


def fairline(home, *arguments, ok=True):
    line, variables = [FAIRLINE, *map(str, arguments)], os.environ | {"FAIRLINE_HOME": str(home)}
    done = subprocess.run(line, env=variables, capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr
    return done

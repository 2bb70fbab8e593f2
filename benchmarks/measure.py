"""Time and memory of a command with all its children, and the hardware that it ran on."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

PAGE = os.sysconf("SC_PAGE_SIZE")
SAMPLE_EVERY = 0.1  # seconds


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak: int  # bytes


def measure(command: Sequence[str], home: Path) -> tuple[Cost, str]:
    """Also gives what it printed. The kernel keeps only each process's own peak, so the tree's sum is sampled."""
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err, ThreadPoolExecutor(1) as pool:
        start, peak = time.perf_counter(), 0
        child = subprocess.Popen(
            command, cwd=home, env=os.environ | {"FAIRLINE_HOME": str(home)}, stdout=out, stderr=err
        )
        ended = pool.submit(lambda: (os.wait4(child.pid, 0), time.perf_counter()))
        while wait([ended], SAMPLE_EVERY).not_done:
            peak = max(peak, _resident_in_all(child.pid))
        (_, status, usage), end = ended.result()
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{err.read()}")
        largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Cost(end - start, usage.ru_utime + usage.ru_stime, max(peak, largest)), out.read()


def _resident_in_all(root: int) -> int:
    """Bytes, over a process and its descendants. Without /proc it is 0, which leaves the largest single process."""
    processes = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has just ended
            fields = path.read_bytes().rpartition(b")")[2].split()
            processes[int(path.parent.name)] = int(fields[1]), int(fields[21]) * PAGE
    tree = [root]
    for member in tree:
        tree += [pid for pid, (parent, _) in processes.items() if parent == member]
    return sum(processes[pid][1] for pid in tree if pid in processes)


def resident(process: int) -> int:
    """Bytes, of that process alone."""
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * PAGE


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t :")
    memory = os.sysconf("SC_PHYS_PAGES") * PAGE / 1e9
    return f"{name}, {os.cpu_count()} cores, {memory:.0f} GB; {platform.system()}, Python {platform.python_version()}"

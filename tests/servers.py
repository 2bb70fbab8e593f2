"""A real Mosquitto, PostgreSQL and Dask cluster, each on a free loopback port with a temporary folder."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.programs import find

HOST = "127.0.0.1"
PASSWORD = "p@ss/w0rd: é"


def program(name):
    return find(name) or pytest.skip(f"{name} is not installed: run .ci/install-servers")


def free_port():
    with socket.create_server((HOST, 0)) as taken:
        return taken.getsockname()[1]


class Server:
    """It can be stopped and started again, on the same port."""

    user = None

    def __init__(self, folder):
        self.folder, self.port, self._process = folder, free_port(), None

    @classmethod
    @contextmanager
    def running(cls, **options):
        with TemporaryDirectory(prefix="fairline-") as folder:
            server = cls(Path(folder), **options)
            try:
                for _ in range(3):  # something else may have taken the port since it was free
                    with suppress(ChildProcessError):
                        server.start()
                        break
                    server.port = free_port()
                else:
                    pytest.fail(server.log)
                yield server
            finally:
                server.stop()

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def start(self):
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user)
        deadline = time.monotonic() + 60
        while self.READY not in self.log:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise ChildProcessError(self.log)
            time.sleep(0.01)

    def signal(self, number):
        self._process.send_signal(number)

    def stop(self):
        if self._process:
            self.signal(signal.SIGCONT)
            self.signal(signal.SIGINT)
            self._process.wait(60)


class Mosquitto(Server):
    """`guarded`: only over TLS, and only for the user `fairline`."""

    READY = " running"

    def __init__(self, folder, guarded=False):
        super().__init__(folder)
        self._program, self._settings = program("mosquitto"), ["allow_anonymous true"]
        self.certificate = folder / "certificate.pem"
        if guarded:
            key, users = folder / "key.pem", folder / "users"
            request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST} -days 2"
            names = ["-addext", f"subjectAltName=IP:{HOST}", "-keyout", key, "-out", self.certificate]
            subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
            subprocess.run([program("mosquitto_passwd"), "-c", "-b", users, "fairline", PASSWORD], check=True)
            self._settings = [f"password_file {users}", f"certfile {self.certificate}", f"keyfile {key}"]

    def command(self):
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true", f"listener {self.port} {HOST}", *self._settings]
        (settings := self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        return [self._program, "-c", settings]


class Postgres(Server):
    READY = "ready to accept connections"

    def __init__(self, folder):
        super().__init__(folder)
        initdb = Path(program("initdb")).resolve()
        self._program, self._numbers = initdb.with_name("postgres"), count(1)
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "nobody"
            for path in (folder, folder / "password"):
                shutil.chown(path, self.user)
        options = "-D data -U fairline --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        done = subprocess.run([initdb, *options.split()], cwd=folder, user=self.user, capture_output=True, text=True)
        assert not done.returncode, done.stderr

    def command(self):
        return [self._program, "-D", "data", "-h", HOST, "-p", str(self.port), "-k", "", "-F"]

    def url(self, database="postgres"):
        return f"postgresql://fairline@{HOST}:{self.port}/{database}"

    async def sql(self, url, script):
        """Behind the bot's back."""
        import asyncpg

        connection = await asyncpg.connect(url, password=PASSWORD)
        try:
            await connection.execute(script)
        finally:
            await connection.close()

    async def new_database(self):
        name = f"test_{next(self._numbers)}"
        await self.sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)


class Dask(Server):
    """A scheduler and its workers, started as a user would. They have a home and a working folder of their own."""

    READY = "Scheduler at"
    PROGRAM = Path(sys.executable).with_name("dask")
    QUIET = ("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0")

    def __init__(self, folder):
        super().__init__(folder)
        self.workers, self._names = {}, map("worker-{}".format, count())

    @property
    def address(self):
        return f"tcp://{HOST}:{self.port}"

    def command(self):
        return [self.PROGRAM, "scheduler", "--port", str(self.port), *self.QUIET]

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def staff(self, workers, **variables):
        variables = os.environ | {"FAIRLINE_HOME": str(self.folder / "home"), **variables}
        while len(self.workers) < workers:
            name = next(self._names)
            line = [self.PROGRAM, "worker", self.address, "--name", name, "--no-nanny", "--nthreads", "1", *self.QUIET]
            with (self.folder / name).open("w") as log:
                self.workers[name] = subprocess.Popen(line, stdout=log, stderr=log, cwd=self.folder, env=variables)
        with self.client() as client:
            client.wait_for_workers(workers, 60)

    def kill_a_busy_worker(self):
        def busy(dask_scheduler):
            tasks = dask_scheduler.tasks.values()
            return [task.processing_on.name for task in tasks if task.processing_on and task.prefix.name == "task"]

        with self.client() as client:
            names = next(filter(None, (client.run_on_scheduler(busy) for _ in range(2000))))
        self.dismiss(names[0])

    def dismiss(self, *names):
        for name in names or list(self.workers):
            self.workers[name].kill()
            self.workers.pop(name).wait()

    def stop(self):
        self.dismiss()
        if self._process:
            self._process.kill()
            self._process.wait()

import os
import re
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.command import Command
from support.server import Server

GUARD = Path(__file__).parents[1] / "support" / "guard"


class Served:
    """A running `sourcefold serve`, and a client for it."""

    def __init__(self, arguments, log, env):
        self._log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(arguments, stdout=file, stderr=file, env=os.environ | env)

    def __enter__(self):
        while not (found := re.search(r"http://\S+:\d+(?= )", self.log)):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        self.url = found[0]
        self.http = httpx.Client(base_url=self.url, timeout=60)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path, headers=None, **params):
        return self.http.get(path, params=params, headers=headers)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        found = [each for family in families for each in family.samples if each.name == f"sourcefold_{name}"]
        return sum(each.value for each in found if labels.items() <= each.labels.items())


@pytest.fixture
def serve(cli, server, tmp_path_factory):
    with ExitStack() as running:

        def serve(config, *arguments, **env):
            command = cli.arguments("serve", "--port", 0, *arguments, config=config)
            return running.enter_context(Served(command, tmp_path_factory.mktemp("served") / "log", env))

        yield serve
        # Upstreams that hang let go, so that the servers have nothing to drain.
        server.stopping.set()


@pytest.fixture(scope="module")
def stand_ins():
    """Upstreams for `serve_module`. Each test routes those that it needs, and asks queries of its own."""
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def serve_module(stand_ins, tmp_path_factory):
    """As `serve`, for a whole module, since a server takes longer to start than most tests take to run."""
    folder = tmp_path_factory.mktemp("served")
    log = folder / "connections.log"
    env = {name: "" for name in os.environ if name.upper().endswith(("_PROXY", "_KEY", "_TOKEN"))}
    env["PYTHONPATH"] = os.pathsep.join([str(GUARD), *filter(None, [os.environ.get("PYTHONPATH")])])
    env |= {"NETWORK_GUARD_LOG": str(log), "PYTHONDONTWRITEBYTECODE": ""}
    with ExitStack() as running:

        def serve(config, *arguments):
            home = tmp_path_factory.mktemp("home")
            # One test's failing source must not be resting in the next.
            config = {"circuit": {"failures": 1000}, **config}
            command = Command(home).arguments("serve", "--port", 0, *arguments, config=config)
            return running.enter_context(Served(command, home / "log", env | {"SOURCEFOLD_HOME": str(home)}))

        yield serve
        stand_ins.stopping.set()
    assert not log.exists(), f"the server tried to leave loopback:\n{log.read_text()}"

import os
import runpy
import sys
from pathlib import Path

import pytest
import trustme
from hypothesis import HealthCheck, settings

from sourcefold.net import transport
from support.command import Command, require
from support.server import Server
from support.shared import SHARED

GUARD = Path(__file__).parent / "support" / "guard"
runpy.run_path(str(GUARD / "sitecustomize.py"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Tests wait for deadlines and turns for two fifths of their time, which would leave cores idle."""
    return (os.process_cpu_count() or 1) * 3 // 2


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared"):
        require(SHARED.is_dir(), f"the shared test data ({SHARED})")
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")
    if item.get_closest_marker("two_hosts") and sys.platform == "darwin":
        pytest.skip("needs the address 127.0.0.2")


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path_factory):
    """Each test has its own stored data, sees no key or proxy, and fails if it leaves loopback."""
    folder = tmp_path_factory.mktemp("isolated")
    monkeypatch.setenv("SOURCEFOLD_HOME", str(folder / "home"))
    if request.node.get_closest_marker("live"):
        yield
        return
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_KEY", "APIKEY", "_TOKEN", "SOURCEFOLD_CONFIG", "_COLOR")):
            monkeypatch.delenv(name)
    # Compiling the package in each of a thousand child processes would double the suite's time.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    log = folder / "connections.log"
    monkeypatch.setenv("NETWORK_GUARD_LOG", str(log))
    monkeypatch.setenv("PYTHONPATH", str(GUARD), prepend=os.pathsep)
    yield
    assert not log.exists(), f"the test tried to leave loopback:\n{log.read_text()}"


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """A certificate authority that sourcefold trusts, on Linux."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    transport._tls.cache_clear()
    yield trusted
    transport._tls.cache_clear()


@pytest.fixture
def cli(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("cli"))

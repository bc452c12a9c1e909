"""Checks that the core dependencies, and theirs, have wheels for Linux, macOS and Windows.

python scripts/check_wheels.py              # for the Python in .python-version
python scripts/check_wheels.py 3.14 3.15

Exits with 1 if a wheel is missing, and with 2 if pip failed for another reason. A requirement passes if any
release that it allows has a wheel, even where a plain `pip install` would prefer to build a newer one.
A package with only an sdist counts as missing, since only building it would show that it is pure Python.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable
from email import message_from_bytes
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]


class Platform(NamedTuple):
    system: str
    machine: str
    sys_platform: str
    tags: list[str]


# pip accepts wheels for older versions of macOS by itself, but each older glibc has to be named.
_MANYLINUX = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 29))]
PLATFORMS = {
    "Linux x86_64": Platform("Linux", "x86_64", "linux", _MANYLINUX),
    "macOS arm64": Platform("Darwin", "arm64", "darwin", ["macosx_14_0_arm64"]),
    "Windows amd64": Platform("Windows", "AMD64", "win32", ["win_amd64"]),
}


class Wheel(NamedTuple):
    name: str
    version: str
    requirements: list[str]


class PipFailed(Exception):
    """pip failed in a way that says nothing about wheels, as when the index cannot be reached."""


def applicable(
    requirements: Iterable[str], python: str, platform: Platform, extras: Iterable[str] = ()
) -> set[str]:
    """The requirements whose markers hold on the target, with the markers removed."""
    target = {
        "os_name": "nt" if platform.system == "Windows" else "posix",
        "sys_platform": platform.sys_platform,
        "platform_system": platform.system,
        "platform_machine": platform.machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
        "implementation_version": f"{python}.0",
    }
    found = set()
    for requirement in map(Requirement, requirements):
        marker, requirement.marker = requirement.marker, None
        if not marker or any(marker.evaluate(target | {"extra": extra}) for extra in ("", *extras)):
            found.add(str(requirement))
    return found


def download(requirements: set[str], python: str, platform: Platform, folder: str) -> set[str]:
    """Download a wheel for each requirement into `folder`, and return the requirements that have none."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary", ":all:"]
    command += ["--python-version", python, "--dest", folder, *(f"--platform={tag}" for tag in platform.tags)]
    missing: set[str] = set()
    # pip stops at the first requirement that it cannot meet, so it is run again without that one.
    while wanted := sorted(requirements - missing):
        pip = subprocess.run([*command, *wanted], capture_output=True, text=True, check=False)
        if pip.returncode == 0:
            break
        named = re.search(r"No matching distribution found for ([\w.-]+)", pip.stderr)
        unmet = {each for each in wanted if named and name_of(each) == name_of(named[1])}
        if "Retry(total=0" in pip.stderr or (not unmet and "--no-deps" in command):
            raise PipFailed(pip.stderr)
        if not unmet:
            # The trouble is in a dependency, which the caller will reach and name.
            command.append("--no-deps")
        missing |= unmet
    return missing


def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def is_met(requirement: str, wheels: dict[str, Wheel]) -> bool:
    wheel = wheels.get(name_of(requirement))
    return wheel is not None and wheel.version in Requirement(requirement).specifier


def read_wheel(path: Path) -> Wheel:
    with zipfile.ZipFile(path) as archive:
        [metadata] = (name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        fields = message_from_bytes(archive.read(metadata))
    return Wheel(canonicalize_name(fields["Name"]), fields["Version"], fields.get_all("Requires-Dist", []))


def missing_wheels(core: list[str], python: str, platform: Platform) -> list[str]:
    """The requirements with no wheel. Their own dependencies are unknown, and so go unchecked.

    Dependencies are followed here, and not only by pip, because pip evaluates markers such as
    `sys_platform == "win32"` for the machine that it runs on, whatever `--platform` says.
    """
    seen: set[str] = set()
    missing: set[str] = set()
    wheels: dict[str, Wheel] = {}
    wanted = applicable(core, python, platform)
    while wanted := wanted - seen:
        seen |= wanted
        with tempfile.TemporaryDirectory() as folder:
            missing |= download(
                {each for each in wanted if not is_met(each, wheels)}, python, platform, folder
            )
            wheels |= {wheel.name: wheel for wheel in map(read_wheel, Path(folder).iterdir())}
        wanted = {
            dependency
            for each in wanted - missing
            for dependency in applicable(
                wheels[name_of(each)].requirements, python, platform, Requirement(each).extras
            )
        }
    return sorted(missing)


def python_version(text: str) -> str:
    if not re.fullmatch(r"3\.\d+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a version such as 3.15")
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("versions", nargs="*", type=python_version)
    versions = parser.parse_args().versions or (ROOT / ".python-version").read_text("utf-8").split()
    core = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    status = 0
    for python in versions:
        for name, platform in PLATFORMS.items():
            try:
                missing = missing_wheels(core, python, platform)
            except PipFailed as error:
                print(f"Python {python}, {name}: pip failed\n{error}", file=sys.stderr)
                return 2
            verdict = f"no wheel for {', '.join(missing)}" if missing else "ok"
            print(f"Python {python}, {name}: {verdict}", flush=True)
            status |= bool(missing)
    return status


if __name__ == "__main__":
    sys.exit(main())

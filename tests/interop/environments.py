"""Third-party programs from PyPI, each in a virtual environment of its own.

The environment NAME holds exactly the pins of requirements/NAME.txt. It lives in the user's cache,
and is reused for as long as those pins and the Python version stay the same.

    environments.py NAME...         Installs them if need be, and prints each one's bin folder.
    environments.py --pin NAME...   Resolves again what the file's first line asks for.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent / "requirements"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "singer-mysql-sqlite"
UV = "uv==0.14.0"

# Add these to the environment of every third-party program.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "MELTANO_SEND_ANONYMOUS_USAGE_STATS": "false",
    "MELTANO_DISABLE_TRACKING": "true",
    "MELTANO_CLI_DISABLE_VERSION_CHECK": "true",
}


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def _cached(name: str, pins: str, install: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256(f"{sys.version}\n{pins}".encode()).hexdigest()[:12]
    folder = CACHE / "venvs" / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / "complete").touch()
    return folder / "bin"


def _uv(*arguments: str | Path) -> list[str | Path]:
    def install(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        _run(folder / "bin/pip", "install", "--quiet", UV)

    return [_cached("uv", UV, install) / "uv", "--no-progress", "--no-python-downloads", *arguments]


def bin_folder(name: str) -> Path:
    """The folder with the environment's programs, which are installed first if need be."""
    pins = REQUIREMENTS / f"{name}.txt"

    def install(folder: Path) -> None:
        print(f"Installing {name}", file=sys.stderr)
        _run(*_uv("venv", "-q", "--python", sys.executable, folder))
        _run(*_uv("pip", "sync", "-q", "--python", folder / "bin/python", pins))

    return _cached(name, pins.read_text(), install)


def pin(name: str) -> None:
    """What the first line asks for beats the packages' own bounds, some of which are too old."""
    pins = REQUIREMENTS / f"{name}.txt"
    heading = pins.read_text().splitlines()[0]
    with tempfile.NamedTemporaryFile("w") as wanted:
        print(*heading.split()[1:], sep="\n", file=wanted, flush=True)
        command = _uv("pip", "compile", wanted.name, "--overrides", wanted.name)
        command += ["--no-header", "--no-annotate", "--python", sys.executable]
        pins.write_text(f"{heading}\n{subprocess.check_output(command, text=True)}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--pin"]:
        for argument in sys.argv[2:]:
            pin(argument)
    else:
        for argument in sys.argv[1:]:
            print(bin_folder(argument))

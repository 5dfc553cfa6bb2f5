"""Where the project's own files and programs are."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROGRAMS = Path(os.environ.get("TEST_PROGRAMS") or ROOT / "build/bin").resolve()
TAP = PROGRAMS / "tap-mysql"
TARGET = PROGRAMS / "target-sqlite"

sys.path.append(str(ROOT / "tests/interop"))
from environments import NO_TELEMETRY, bin_folder  # noqa: E402

__all__ = ["HERE", "NO_TELEMETRY", "PROGRAMS", "ROOT", "TAP", "TARGET", "bin_folder"]

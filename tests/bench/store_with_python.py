"""Runs in the environment of Meltano's target-sqlite, and starts it."""

import runpy
from pathlib import Path

from jsonschema import Draft4Validator

if __name__ == "__main__":
    # It tests multipleOf in binary floating point, and so rejects most prices.
    del Draft4Validator.VALIDATORS["multipleOf"]
    runpy.run_path(str(Path(__file__).parents[1] / "interop/meltano_target_sqlite.py"))

"""Whole processes: a first answer with cached kernels, help, and a first run that compiles."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import print_table, seconds, verdict

EQUISEL = str(Path(sys.executable).with_name("equisel"))
PEER = "import quantecon; quantecon.MarkovChain([[.9, .1], [.4, .6]]).stationary_distributions"


def run(*command: str, **settings: str) -> None:
    # Both sides keep their bytecode, as after an ordinary install.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | settings
    subprocess.run(command, check=True, capture_output=True, env=environment)


def warm_seconds(*command: str) -> float:
    run(*command)
    return seconds(lambda: run(*command), 7)


def cold_seconds(*command: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return seconds(lambda: run(*command, EQUISEL_CACHE_DIR=empty), 1)


if __name__ == "__main__":
    stable = warm_seconds(EQUISEL, "stable", "stag-hunt")
    peer = warm_seconds(sys.executable, "-c", PEER)
    helped = warm_seconds(EQUISEL, "--help")
    numpy = warm_seconds(sys.executable, "-c", "import numpy")
    main_job = (EQUISEL, "compare", "sensor-coverage")
    print_table(
        ["Process", "Seconds", "Beside", "Seconds", "Ratio"],
        [
            [
                "stable stag-hunt",
                stable,
                "QuantEcon's first result",
                peer,
                verdict(peer / stable, 1.3),
            ],
            ["--help", helped, "import numpy", numpy, verdict(numpy / helped, 0.5)],
        ],
    )
    print_table(
        ["compare sensor-coverage", "Seconds"],
        [
            ["first run, which compiles", cold_seconds(*main_job)],
            ["later", warm_seconds(*main_job)],
        ],
    )

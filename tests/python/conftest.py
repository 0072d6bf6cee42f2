"""What the Python tests share. CTest names the program in TAPEWALK_PROGRAM."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "app" / "python"))


@pytest.fixture(scope="session")
def tapewalk():
    """Runs the program with some arguments, and gives what it printed."""

    def run(*arguments):
        command = [os.environ["TAPEWALK_PROGRAM"], *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def run_recording(tapewalk, tmp_path):
    """Saves a recording, and gives what `run --json` says of it."""

    def run(recording, *options):
        recording.save(tmp_path / "step.tapez")
        return json.loads(tapewalk("run", tmp_path / "step.tapez", "--json", *options))

    return run

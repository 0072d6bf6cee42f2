"""What the Python tests share. CTest names the program in TAPEWALK_PROGRAM."""

import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def tapewalk():
    """Runs the program with some arguments, and gives what it printed."""

    def run(*arguments):
        command = [os.environ["TAPEWALK_PROGRAM"], *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run

"""Runs hrr-archive, and shares recordings among the tests of one file."""

import atexit
import shutil
import tempfile
from pathlib import Path

import harness

_shelf = tempfile.mkdtemp(prefix="hrr-test-")
atexit.register(shutil.rmtree, _shelf)


def tool(*arguments: object, status: int | None = 0) -> harness.Result:
    return harness.run([harness.command("hrr-archive"), *arguments], status=status)


def copy_of_recording(test: harness.Test, program: harness.Program, *arguments: str,
                      status: int | None = 0) -> Path:
    """An archive for the test to change. The program runs once for each list of arguments."""
    original = Path(_shelf, "-".join((program.path.name, *arguments)))
    if not original.exists():
        shutil.move(test.record(program, *arguments, status=status), original)
    return Path(shutil.copytree(original, test.new_path()))

"""Where things are."""

import contextlib
import fcntl
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
BUILD = Path(os.environ.get("HRR_BUILD_DIR", ROOT / "build")).resolve()
PRIVATE = BUILD / "lib" / "hrr"
SDK_DIR = Path(os.environ.get("HRR_SDK_DIR", ROOT / ".sdk")).resolve()
CACHE = Path(os.environ.get("HRR_TEST_CACHE", BUILD / "test-cache")).resolve()


@contextlib.contextmanager
def cache_folder(*recipe: object) -> Iterator[Path]:
    """The place for what `recipe` makes. Only one test at a time is inside."""
    folder = CACHE / hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder

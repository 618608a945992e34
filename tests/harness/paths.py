"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
BUILD = Path(os.environ.get("HRR_BUILD_DIR", ROOT / "build")).resolve()
PRIVATE = BUILD / "lib" / "hrr"
SDK_DIR = Path(os.environ.get("HRR_SDK_DIR", ROOT / ".sdk")).resolve()
CACHE = Path(os.environ.get("HRR_TEST_CACHE", BUILD / "test-cache")).resolve()

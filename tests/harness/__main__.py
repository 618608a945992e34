"""python3 -m harness FILE [TEXT...] runs a file's tests, or those with a TEXT in their names."""

import os
import sys
import unittest
from pathlib import Path

from . import compiler_cache
from .sdks import installed_sdk

ALL_SKIPPED = 77


def main() -> int:
    compiler_cache.is_enabled = compiler_cache.LIBRARY.exists()
    if compiler_cache.is_enabled:
        os.environ["LD_LIBRARY_PATH"] = str(compiler_cache.folder_for(installed_sdk().library.parent))
    file = Path(sys.argv[1]).resolve()
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{text}*" for text in sys.argv[2:]] or None
    tests = loader.discover(str(file.parent), pattern=file.name)
    result = unittest.TextTestRunner(verbosity=2).run(tests)
    if not result.wasSuccessful() or tests.countTestCases() == 0:
        return 1
    skipped = {test.id() for test, _ in result.skipped if not hasattr(test, "test_case")}
    return ALL_SKIPPED if len(skipped) >= result.testsRun else 0


sys.exit(main())

"""Runs one file of tests for CTest: python3 -m harness FILE."""

import sys
import unittest
from pathlib import Path

ALL_SKIPPED = 77


def main() -> int:
    file = Path(sys.argv[1]).resolve()
    tests = unittest.defaultTestLoader.discover(str(file.parent), pattern=file.name)
    result = unittest.TextTestRunner(verbosity=2).run(tests)
    if not result.wasSuccessful() or tests.countTestCases() == 0:
        return 1
    skipped = {test.id() for test, _ in result.skipped if not hasattr(test, "test_case")}
    return ALL_SKIPPED if len(skipped) >= result.testsRun else 0


sys.exit(main())

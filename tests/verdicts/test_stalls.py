"""Replay gives up by itself where no GPU can say that it has stalled. Each test takes a minute.

They run only under HRR_TEST_TIMES, as in scripts/sweep-verdicts.
"""

import os
import tempfile
import unittest

import harness
from harness import command, run, softgpu
from memory.test_ranks import MPIRUN, SOURCE as RANKS

CASES = "tests/verdicts/cases.hip"


@unittest.skipUnless(os.environ.get("HRR_TEST_TIMES"), "it is slow: run scripts/sweep-verdicts stalls")
class Stalls(harness.Test):
    def assert_given_up(self, archive, kernel, wrong, env=None):
        replay = self.replay(archive, f"--replace-kernel={kernel}={wrong}", env=env)
        self.assert_verdict(replay, "inconclusive")
        self.assertIn("a write which has not come", replay["doubts"][0]["text"])

    def test_as_on_hardware(self):
        archive = self.record(harness.program(CASES), "raised_flag")
        self.assert_given_up(archive, "raise_flag", harness.code_object(CASES, flags=["-DWRONG"]),
                             env={"HRR_FOLLOW_POINTERS": 1})

    def test_ranks_that_wait_for_each_other(self):
        archive = self.new_path()
        run([*MPIRUN, *softgpu(), command("hrr-record"), "-o", archive, "--",
             *harness.program(RANKS).command()], cwd=tempfile.mkdtemp(dir=self.folder))
        self.assert_given_up(archive, "all_reduce", harness.code_object(RANKS, flags=["-DSILENT"]))

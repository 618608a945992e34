"""An archive that is still being recorded, and the same once its program has been killed."""

import contextlib
import os
import signal
import subprocess
import time

import harness
from archive.tool import tool


class Live(harness.Test):
    def start(self, archive):
        """Returns once the program is inside the wait that it never leaves."""
        program = harness.program("tests/archive/variants.cpp").command("hangs")
        recorder = self.enterContext(subprocess.Popen(
            [*harness.softgpu(), harness.command("hrr-record"), "-o", archive, *program],
            stderr=subprocess.DEVNULL, start_new_session=True))
        self.addCleanup(self.stop, recorder)
        while not tool("dump", "--function", "hipDeviceSynchronize", archive, status=None).stdout:
            self.assertIsNone(recorder.poll())
            time.sleep(0.05)
        return recorder

    def stop(self, recorder):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(recorder.pid, signal.SIGKILL)

    def test_before_and_after_the_kill(self):
        archive, packed = self.new_path(), self.new_path(".pack")
        recorder = self.start(archive)
        [process] = self.info(archive)["processes"]
        self.assertEqual((process["live"], process["complete"], process["ending"]), (True, False, None))
        self.assertIn("not yet: it is still being recorded", tool("info", archive).stdout)
        self.assertIn("still being written", tool("repair", archive, status=2).stderr)
        tool("pack", archive, "-o", packed)
        self.assertRegex(tool("diff", packed, archive, status=2).stderr,
                         "hrr lacks the later calls .* it is still being recorded")
        self.assertRegex(tool("diff", archive, packed, status=2).stderr,
                         "pack lacks the later calls .* packed while still being recorded")

        os.kill(process["pid"], signal.SIGKILL)
        recorder.wait()
        info = self.info(archive)
        [process] = info["processes"]
        self.assertEqual((process["live"], process["calls_in_flight"]), (False, 1))
        self.assertEqual([call["api"] for call in process["in_flight"]], ["hipDeviceSynchronize"])
        self.assertFalse(info["should_replay"])
        text = tool("info", archive).stdout
        self.assertIn("by signal 9", text)
        self.assertRegex(text, r"in flight +\d+ \[t0\] hipDeviceSynchronize\(\)")
        self.assertIn("should replay: no: hipStreamAddCallback will be refused", text)
        self.assertTrue(tool("dump", archive).stdout.endswith("() = ? <in flight>\n"))
        self.assertEqual(tool("timeline", archive).json()["traceEvents"][-1]["ph"], "B")

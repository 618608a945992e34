"""Faults, hangs and interruptions still give a report."""

import json
import os
import pty
import signal
import subprocess

import harness
from archive.tool import copy_of_recording
from harness import command

ORDER = "tests/playback/programs/order.hip"


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        piece = os.read(descriptor, 4096)
        if not piece:
            raise AssertionError(f"no {wanted} in {seen}")
        seen += piece


def worker_of(supervisor):
    with open(f"/proc/{supervisor.pid}/task/{supervisor.pid}/children") as children:
        return int(children.read())


class Endings(harness.Test):
    def test_a_fault_comes_back_with_its_kernel_and_call(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.program(ORDER, sdk), "faults", status=None)
                [launch] = [call for call in self.dump(archive) if call["api"] == "hipLaunchKernel"]
                replay = self.replay(archive, sdk=sdk)
                self.assert_verdict(replay, "faulted")
                [fault] = replay["faults"]
                self.assertEqual((fault["kernel"], fault["index"]), ("set_flag", launch["index"]))
                self.assertIn("replay faulted too", replay["notes"][-1]["text"])

    def test_a_crash_of_the_host_code_does_not_come_back(self):
        replay = self.replay(self.record(harness.program(ORDER), "aborts", status=None))
        self.assert_verdict(replay, "reproduced")
        self.assertIn("died of signal 6 (Aborted), but replay did not fault", replay["notes"][-1]["text"])

    def test_a_call_that_now_fails_diverges(self):
        archive = self.record(harness.program(ORDER), "large-allocation")
        replay = self.replay(archive, env={"HRR_SOFTGPU_MEMORY": "256M"})
        self.assert_verdict(replay, "diverged")
        [divergence] = replay["divergences"]
        self.assertEqual((divergence["api"], divergence["actual"]), ("hipMalloc", "hipErrorOutOfMemory"))


class Hang(harness.Test):
    def setUp(self):
        self.archive = copy_of_recording(self, harness.program(ORDER), "hangs", status=None)

    def start(self, *options, stderr):
        process = subprocess.Popen([command("hrr-replay"), "--softgpu", "--json", *options, self.archive],
                                   stdout=subprocess.PIPE, stderr=stderr, start_new_session=True,
                                   env=os.environ | {"TERM": "xterm"})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_the_watchdog_names_the_call_and_the_kernel(self):
        # A slow machine may take as long over an earlier call, and then needs a longer limit.
        for limit in (500, 2000, 8000, 32000):
            replay = self.replay(self.archive, "--sync-watchdog-ms", limit)
            if replay["calls"] == replay["recorded_calls"] - 1:
                break
        self.assert_verdict(replay, "timed_out")
        [timeout] = replay["timeouts"]
        self.assertEqual((timeout["api"], timeout["kernel"]), ("hipStreamSynchronize", "await_flag"))
        self.assertIn("in flight", replay["notes"][0]["text"])

    def test_the_wall_limit(self):
        replay = self.replay(self.archive, "--max-wall-seconds", 0.2)
        self.assert_verdict(replay, "timed_out")
        self.assertIn("its limit of 0.2 s", replay["timeouts"][0]["text"])

    def test_lines_of_progress_and_a_worker_that_is_killed(self):
        process = self.start("--progress-seconds", "0.1", stderr=subprocess.PIPE)
        last = len(self.dump(self.archive)) - 1
        read_until(process.stderr.fileno(), f"{last} of {last + 1} calls (".encode())
        os.kill(worker_of(process), signal.SIGKILL)
        output, errors = process.communicate()
        self.assertEqual((process.returncode, output), (2, b""))
        self.assertIn(b"signal 9 (Killed), as happens when memory runs out", errors)

    def test_ctrl_c_prints_the_summary_after_a_bar_on_a_terminal(self):
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        process = self.start(stderr=terminal)
        os.close(terminal)
        read_until(controller, b"[#")
        os.killpg(process.pid, signal.SIGINT)
        report = json.load(process.stdout)
        self.assertEqual((report["verdict"], process.wait()), ("inconclusive", 4))
        self.assertIn("interrupted", report["unseen"][0]["text"])

    def test_a_worker_that_aborts_leaves_the_last_call_and_kernel(self):
        process = self.start("--verbose", stderr=subprocess.PIPE)
        read_until(process.stderr.fileno(), b"hipStreamSynchronize")
        os.kill(worker_of(process), signal.SIGABRT)
        report = json.load(process.stdout)
        self.assertEqual((report["verdict"], process.wait()), ("faulted", 1))
        [fault] = report["faults"]
        self.assertEqual((fault["api"], fault["kernel"]), ("hipStreamSynchronize", "await_flag"))

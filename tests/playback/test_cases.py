"""The plain cases from end to end, and that their replays can fail. tests/memory has the rest."""

import shutil
import signal
import struct

import harness
from harness import command, run


class Saxpy(harness.Test):
    def test_replays_without_the_program(self):
        program = shutil.copy(harness.case("saxpy").path, self.folder)
        recording = run([command("hrr-softgpu"), command("hrr-record"), "-o", "run.hrr", "./saxpy"],
                        cwd=self.folder)
        self.assertEqual(recording.stdout, "ok\n")
        (self.folder / program).unlink()
        replay = run([command("hrr-replay"), "run.hrr"], cwd=self.folder)
        self.assertRegex(replay.stdout,
                         r"\nreproduced: \d+ calls, 1 launch, 1 check passed, 40,000 bytes checked\n$")
        self.assertNotIn("\033", replay.stdout + replay.stderr)

    def test_a_wrong_kernel_diverges_at_its_first_wrong_byte(self):
        right, wrong = struct.pack("f", 2 * 777 + 1), struct.pack("f", 2 * 777 + 1001)
        first = 4 * 777 + next(i for i in range(4) if right[i] != wrong[i])
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.case("saxpy", sdk))
                code = harness.code_object("tests/cases/saxpy.hip", sdk, flags=["-DWRONG"])
                replay = self.replay(archive, "--replace-kernel", f"saxpy={code}", sdk=sdk)
                self.assert_verdict(replay, "diverged")
                self.assertEqual(replay["mismatches"][0]["offset"], first)

    def test_a_dropped_launch_diverges(self):
        replay = self.replay(self.record(harness.case("saxpy")), "--drop", "hipLaunchKernel")
        self.assert_verdict(replay, "diverged")
        self.assertEqual(replay["apis"]["hipLaunchKernel"], {"dropped": 1})


class Cases(harness.Test):
    def test_failed_calls_fail_again(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                replay = self.replay(self.record(harness.case("failed_calls", sdk)), sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["apis"]["hipMalloc"], {"replayed": 1, "skipped": 1})
                self.assertEqual(replay["apis"]["hipGetDevice"], {"replayed": 200001})

    def test_threads_and_a_private_runtime_with_placement_without_and_delayed(self):
        for sdk in self.each_sdk():
            for name, arguments, gpus in (("threads", (), 1), ("threads", (), 2),
                                          ("dlopen_client", (sdk.library,), 1)):
                with self.subTest(sdk=sdk.name, case=name, gpus=gpus):
                    archive = self.record(harness.case(name, sdk), *arguments, gpu=("--gpus", gpus))
                    self.assert_verdict(self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_DELAY": 200}),
                                        "reproduced")
                    self.assert_verdict(self.replay(archive, "--no-placement", sdk=sdk), "reproduced")

    def test_a_killed_program_replays_to_its_end(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.case("killed", sdk), status=None)
                self.assertIn(self.recording.status, (-signal.SIGKILL, 128 + signal.SIGKILL))
                replay = self.replay(archive, sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual((replay["launches"], replay["checks"]["passed"]), (300, 300))
                self.assertIn("cut off", replay["caveats"][0])
                self.assertIn("signal 9", replay["notes"][-1]["text"])

    def test_a_callback_is_refused_once_by_name(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.case("host_callback", sdk))
                stopped = self.replay(archive, sdk=sdk)
                self.assert_verdict(stopped, "refused")
                self.assertEqual(stopped["checks"]["passed"], 0)
                continued = self.replay(archive, "--continue-on-error", sdk=sdk)
                self.assert_verdict(continued, "refused")
                self.assertEqual(continued["checks"]["passed"], 1)
                [refusal] = continued["refused"]
                self.assertEqual((refusal["api"], refusal["count"]), ("hipStreamAddCallback", 3))
                self.assertIn("--stub-callbacks", refusal["reason"])
                self.assertEqual(continued.result.stderr.count("hipStreamAddCallback"), 1)

"""A newcomer who goes wrong, or gets a verdict, is told what to do next."""

import os

import harness
from harness import command, run


class NextSteps(harness.Test):
    def advice(self, archive, *options):
        replay = run([command("hrr-replay"), "--softgpu", *options, archive], status=None)
        *_, before, verdict = replay.stdout.splitlines()
        return verdict.partition(":")[0], before if before.startswith("next: ") else ""

    def assert_advice(self, archive, options, verdict, words):
        found, advice = self.advice(archive, *options)
        self.assertEqual(found, verdict)
        self.assertIn(words, advice)

    def test_a_fault_with_no_source_line(self):
        archive = self.record(harness.case("out_of_bounds"))
        self.assert_advice(archive, [], "reproduced", "add --check-memory")
        self.assert_advice(archive, ["--check-memory"], "faulted", "record with --keep-debug-info")

    def test_a_refusal(self):
        self.assert_advice(self.record(harness.case("host_callback")), [], "refused",
                           "add --continue-on-error")

    def test_nothing_is_advised_to_one_who_has_chosen(self):
        archive = self.record(harness.case("saxpy"))
        self.assertEqual(self.advice(archive, "--check-races"), ("reproduced", ""))
        self.assertEqual(self.advice(archive, "--drop", "hipLaunchKernel"), ("diverged", ""))

    def test_a_recording_that_found_no_gpu(self):
        if os.path.exists("/dev/kfd") or os.path.exists("/dev/dxg"):
            self.skipTest("needs a machine with no GPU")
        archive = self.new_path()
        recording = run([command("hrr-record"), "-o", archive, *harness.case("saxpy").command()],
                        status=None)
        self.assertIn("put hrr-softgpu before hrr-record", recording.stderr)
        self.assertIn("that machine had no GPU", self.replay(archive)["notes"][0]["text"])
        self.assert_advice(archive, [], "unchecked", "record a run that copies them")

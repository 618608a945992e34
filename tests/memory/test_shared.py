"""Host memory that kernels reach."""

import harness
import scenarios
from scenarios import DELAY, ramp

CERTAIN = ("registered", "system_calls", "back_to_back", "copies_between", "in_graph", "staging",
           "indirect", "legacy_launch", "uploaded_in_graph")
# The first needs two streams with hardware queues of their own, which later ones must share.
UNCERTAIN = ("gated_by_stream", "ring", "write_value", "handshakes", "other_thread", "gated_upload")


class Shared(scenarios.Test):
    source = "shared.hip"

    def test_writes_between_waits_leave_no_doubt(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                for replay in self.replays(self.record(self.program(sdk), *CERTAIN), sdk):
                    self.assert_verdict(replay, "reproduced")
                    self.assertEqual(replay["caveats"], [])

    def test_writes_under_a_busy_gpu_are_made_with_a_caveat(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), *UNCERTAIN)
                replay = self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_DELAY": DELAY})
                self.assert_verdict(replay, "reproduced")
                for words in ("left those bytes alone", "stalled", "source of a queued upload"):
                    self.assertIn(words, "".join(replay["caveats"]))

    def test_threads_with_memory_of_their_own_do_not_disturb_one_another(self):
        self.assert_verdict(self.replay(self.record(self.program(), "side_by_side")), "reproduced")

    def test_a_source_is_not_reused_before_its_upload_is_over(self):
        archive = self.record(self.program(), "reused_source", "reused_source_of_kernel")
        self.assertEqual(len(self.attachments(archive, "upload_uncertain")), 4)
        replay = self.replay(archive, "--stub-callbacks", env={"HRR_SOFTGPU_DELAY": 10 * DELAY})
        self.assert_verdict(replay, "reproduced")

    def test_uncertain_results_do_not_hide_an_idle_kernel(self):
        archive = self.record(self.program(), "back_to_back")
        self.assert_verdict(self.replay(archive, *self.swap("add", "IDLE")), "diverged")
        self.assert_verdict(self.replay(archive, "--drop", "hipLaunchKernel"), "diverged")

    def test_what_could_not_be_checked_is_a_caveat(self):
        # The last leaves work that no call waits for.
        replay = self.replay(self.record(self.program(), "indexes", "kept_large_freed",
                                         "kept_large_used", "unmapped", "unwaited"))
        self.assert_verdict(replay, "reproduced")
        for words in ("they were not translated",
                      "changed after the last kernel that was given it",
                      "(hipLaunchKernel): host memory changed while kernels ran that were not given",
                      "became unreadable",
                      "(hipLaunchKernel): the program did not wait",
                      "(hipMemcpyAsync): the program did not wait"):
            self.assertIn(words, "".join(replay["caveats"]))

    def test_a_write_through_a_pointer_that_a_kernel_kept_is_checked(self):
        archive = self.record(self.program(), "kept")
        replay = self.replay(archive)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["checks"]["passed"], replay["caveats"]), (2, []))
        wrong = self.replay(archive, *self.swap("add_to_kept", "WRONG"))
        self.assert_verdict(wrong, "diverged")
        self.assertEqual([mismatch["offset"] for mismatch in wrong["mismatches"]], [20, 20])
        idle = self.replay(archive, *self.swap("add_to_kept", "IDLE"))
        self.assertEqual(idle["checks"]["passed"], 0)
        self.assertIn("kept a pointer", "".join(idle["caveats"]))

    def test_a_bad_verdict_names_data_that_was_taken_for_a_pointer(self):
        replay = self.replay(self.record(self.program(), "unlucky_upload", "unlucky_argument"),
                             "--no-placement")
        self.assert_verdict(replay, "inconclusive")
        self.assertEqual(len(replay["mismatches"]), 2)
        self.assertIn("(hipMemcpy): a word in its data was taken for a pointer", *replay["caveats"])

    def test_memory_too_large_to_watch_is_compared_at_exit(self):
        self.record(self.program(), "kept_large")
        self.assertIn("changed after the last kernel that was given it", self.recording.stderr)

    def test_only_memory_that_kernels_reach_is_stored(self):
        writes = self.attachments(self.record(self.program(), "staging", "system_calls"),
                                  "host_write")
        self.assertEqual([box["data"]["hex"] for _, box in writes], [ramp(0), ramp(1)])

    def test_managed_variables(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                program = harness.program("tests/memory/programs/managed_variable.hip", sdk)
                replay = self.replay(self.record(program), sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["checks"], {"passed": 2, "failed": 0, "bytes": 8})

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

    def test_writes_under_a_busy_gpu_are_supplied_and_counted(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), *UNCERTAIN)
                replay = self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_DELAY": DELAY})
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["caveats"], [])
                self.assertGreater(replay["supplied_bytes"], 0)

    def test_a_right_replacement_passes_beside_the_cpus_writes(self):
        archive = self.record(self.program(), "ring", "back_to_back", gpu=("--delay", DELAY))
        self.assert_verdict(self.replay(archive, *self.swap("add", "SAME")), "reproduced")

    def test_hardware_that_cannot_tell_who_wrote_is_inconclusive(self):
        as_hardware = {"HRR_FOLLOW_POINTERS": 1}
        archive = self.record(self.program(), *CERTAIN)
        self.assert_verdict(self.replay(archive, env=as_hardware), "reproduced")
        self.assert_verdict(self.replay(archive, *self.swap("add", "IDLE"), env=as_hardware),
                            "diverged")
        replay = self.replay(self.record(self.program(), "ring"), env=as_hardware)
        self.assert_verdict(replay, "inconclusive")
        self.assertIn("--softgpu", replay["doubts"][0]["text"])

    def test_threads_with_memory_of_their_own_do_not_disturb_one_another(self):
        self.assert_verdict(self.replay(self.record(self.program(), "side_by_side")), "reproduced")

    def test_a_source_is_not_reused_before_its_upload_is_over(self):
        archive = self.record(self.program(), "reused_source", "reused_source_of_kernel")
        self.assertEqual(len(self.attachments(archive, "upload_uncertain")), 2)
        replay = self.replay(archive, "--stub-callbacks", env={"HRR_SOFTGPU_DELAY": 10 * DELAY})
        self.assert_verdict(replay, "reproduced")

    def test_uncertain_results_do_not_hide_an_idle_kernel(self):
        archive = self.record(self.program(), "back_to_back")
        self.assert_verdict(self.replay(archive, *self.swap("add", "IDLE")), "diverged")
        self.assert_verdict(self.replay(archive, "--drop", "hipLaunchKernel"), "diverged")

    def test_what_could_not_be_checked_is_a_caveat(self):
        replay = self.replay(self.record(self.program(), "indexes", "unmapped"))
        self.assert_verdict(replay, "reproduced")
        self.assertIn("became unreadable", *replay["caveats"])

    def test_results_that_only_a_release_waits_for_are_checked(self):
        archive = self.record(self.program(), "freed_at_once", gpu=("--delay", DELAY))
        self.assert_verdict(self.replay(archive), "reproduced")
        idle = self.replay(archive, *self.swap("add", "IDLE"))
        self.assert_verdict(idle, "diverged")
        self.assertEqual([mismatch["api"] for mismatch in idle["mismatches"]], ["hipHostFree"] * 2)

    def test_results_that_nothing_waits_for_leave_a_doubt(self):
        replay = self.replay(self.record(self.program(), "registered", "never_awaited"))
        self.assert_verdict(replay, "inconclusive")
        self.assertIn("did not wait", replay["doubts"][0]["text"])
        replay = self.replay(self.record(self.program(), "unwaited"))
        self.assert_verdict(replay, "inconclusive")
        self.assertEqual([doubt["api"] for doubt in replay["doubts"]], ["hipMemcpyAsync"])

    def test_a_flag_that_frees_the_cpu_to_overwrite_a_download_is_no_divergence(self):
        for scenario in ("download_cleared", "download_repeated"):
            self.assert_verdict(self.replay(self.record(self.program(), scenario)), "inconclusive")

    def test_a_write_through_a_pointer_that_a_kernel_kept_is_checked(self):
        archive = self.record(self.program(), "kept")
        replay = self.replay(archive)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["checks"]["passed"], replay["caveats"]), (2, []))
        wrong = self.replay(archive, *self.swap("add_to_kept", "WRONG"))
        self.assert_verdict(wrong, "diverged")
        self.assertEqual([mismatch["offset"] for mismatch in wrong["mismatches"]], [20, 20])
        idle = self.replay(archive, *self.swap("add_to_kept", "IDLE"))
        self.assert_verdict(idle, "diverged")

    def test_a_kept_pointer_is_followed_whatever_the_size(self):
        archive = self.record(self.program(), "kept_large", "kept_large_freed", "kept_large_used")
        replay = self.replay(archive)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["caveats"], [])
        wrong = self.replay(archive, *self.swap("add_to_kept", "WRONG"))
        self.assertEqual(len(wrong["mismatches"]), 4)

    def test_a_kept_pointer_that_a_later_launch_follows(self):
        archive = self.record(self.program(), "kept_read_late", "kept_updated_late")
        self.assert_verdict(self.replay(archive), "reproduced")
        self.assert_verdict(self.replay(archive, *self.swap("add_to_kept", "IDLE")), "diverged")
        replay = self.replay(self.record(self.program(), "kept_written_by_both"))
        self.assert_verdict(replay, "inconclusive")
        self.assertIn("a pointer that it had kept", "".join(replay["caveats"]))

    def test_a_bad_verdict_names_data_that_was_taken_for_a_pointer(self):
        replay = self.replay(self.record(self.program(), "unlucky_upload", "unlucky_argument"),
                             "--no-placement")
        self.assert_verdict(replay, "inconclusive")
        self.assertEqual(len(replay["mismatches"]), 2)
        self.assertIn("(hipMemcpy): a word in its data was taken for a pointer", *replay["caveats"])

    def test_a_watch_limit_that_applies_makes_the_replay_inconclusive(self):
        for limit, verdict in (("1K", "reproduced"), ("100", "inconclusive")):
            archive = self.record(self.program(), "system_calls", options=("--watch-limit", limit))
            self.assert_verdict(self.replay(archive), verdict)

    def test_a_stubbed_callback_leaves_what_the_programs_left(self):
        archive = self.record(self.program(), "callbacks_in_place", gpu=("--delay", DELAY))
        self.assert_verdict(self.replay(archive, "--stub-callbacks"), "reproduced")
        self.assert_verdict(self.replay(archive, "--stub-callbacks", *self.swap("add", "IDLE")),
                            "diverged")

    def test_a_program_goes_on_after_a_capture_that_failed(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "failed_capture")
                for options in ((), ("--sync-after-event",)):
                    replay = self.replay(archive, *options, sdk=sdk)
                    self.assert_verdict(replay, "reproduced")
                    self.assertEqual(replay["checks"]["passed"], 2)
                alone = self.new_path()
                self.replay(archive, "--isolate", "last", "-o", alone, sdk=sdk)
                self.assert_verdict(self.replay(alone, sdk=sdk), "reproduced")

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

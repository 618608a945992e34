"""Data that differs through nobody's fault, and faults that must not pass as that."""

import harness

SOURCE = "tests/playback/programs/unsteady.hip"


class Causes(harness.Test):
    def recorded(self, *modes, sdk=None, gpu=()):
        return self.record(harness.program(SOURCE, sdk), *modes, gpu=gpu)

    def ends(self, archive, verdict, *options, sdk=None, env=None):
        replay = self.replay(archive, *options, sdk=sdk, env=env)
        self.assert_verdict(replay, verdict)
        return replay

    def doubt(self, archive, **keys):
        (doubt,) = self.ends(archive, "inconclusive", **keys)["doubts"]
        return doubt["text"]

    def on_lossy_runtime(self, archive, function, verdict):
        runtime = harness.shared_library("tests/playback/programs/lossy_runtime.c",
                                         link_flags=["-Wl,--no-as-needed"])
        return self.ends(archive, verdict, "--runtime", runtime, env={"LOSSY": function})

    def idle(self, kernel):
        return "--replace-kernel", f"{kernel}={harness.code_object(SOURCE, flags=['-DIDLE'])}"

    def test_padding_is_no_result(self):
        oldest, *later = self.each_sdk()
        for sdk in oldest, *later[-1:]:
            with self.subTest(sdk=sdk.name):
                archive = self.recorded("other_gpu", "padding", "pool_padding", sdk=sdk)
                replay = self.ends(archive, "reproduced", sdk=sdk)
                self.assertEqual(replay["caveats"], [])
                self.assertRegex(replay["notes"][0]["text"], "^1,536 bytes that nothing wrote")

    def test_padding_hides_no_kernel_that_writes_nothing(self):
        archive = self.recorded("other_gpu", "padding")
        replay = self.ends(archive, "diverged", *self.idle("find"))
        self.assertEqual(replay["mismatches"][0]["differing"], 64 * 12)
        self.on_lossy_runtime(archive, "hipLaunchKernel", "diverged")
        self.on_lossy_runtime(archive, "half_of_each_block", "diverged")

    def test_padding_fails_no_right_replacement(self):
        self.ends(self.recorded("other_gpu", "padding"), "reproduced",
                  "--replace-kernel", f"find={harness.code_object(SOURCE)}")

    def test_padding_hides_no_wrong_result(self):
        replay = self.on_lossy_runtime(self.recorded("other_gpu", "padding", "sum"), "hipMemcpy",
                                       "diverged")
        self.assertEqual([mismatch["differing"] for mismatch in replay["mismatches"]], [1])

    def test_a_lost_fill_is_no_padding(self):
        self.on_lossy_runtime(self.recorded("zeroed"), "hipMemset", "inconclusive")

    def test_a_result_from_unwritten_memory(self):
        self.assertIn("memory that nothing wrote", self.doubt(self.recorded("other_gpu", "unzeroed")))

    def test_atomics_in_another_order(self):
        self.assertIn("order of the atomics in keep:",
                      self.doubt(self.recorded("other_gpu", "compaction")))

    def test_atomics_and_clocks_excuse_no_other_result(self):
        archive = self.recorded("compaction", "sum", "timing")
        self.on_lossy_runtime(archive, "hipMemcpy", "diverged")
        self.ends(archive, "diverged", *self.idle("add"))

    def test_a_clock(self):
        self.assertIn("clock, which stamp reads", self.doubt(self.recorded("timing")))
        self.assertIn("clock, which tell_time reads", self.doubt(self.recorded("printed_timing")))

    def test_replay_takes_over_the_order(self):
        archive = self.recorded("race", gpu=["--shuffle", 1])
        self.ends(archive, "reproduced")
        self.assertIn("has a race", self.doubt(archive, env={"HRR_SOFTGPU_SHUFFLE": 0,
                                                             "HRR_SOFTGPU_ORDERED": 1}))

    def test_launches_that_the_runtime_loses(self):
        archive = self.recorded("zeroed", "unread_launch", "unread_graph")
        self.on_lossy_runtime(archive, "nothing", "reproduced")
        for function, started in ("hipLaunchKernel", 0), ("hipGraphLaunch", 1):
            replay = self.on_lossy_runtime(archive, function, "inconclusive")
            self.assertIn(f"started only {started} of the 3 kernels", replay["doubts"][0]["text"])

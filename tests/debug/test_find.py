"""Finding the faulty kernel."""

import harness
from debugging import AS_ON_HARDWARE, SOURCE, DebugTest, lines, wrong

CORRECT_CASES = ("struct_pointer", "pointer_table", "mapped_host", "managed", "no_hidden_sync",
                 "graph_update", "device_global", "failed_calls", "threads", "pitched")


class CheckMemory(DebugTest):
    def test_an_overrun_that_hardware_lets_pass(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.case("out_of_bounds", sdk))
                fault = self.fault(archive, "--check-memory", sdk=sdk)
                self.assert_has(fault, kernel="fill_unguarded", index=self.launches(archive)[0],
                                workgroup="(3, 0, 0)", work_item="(232, 0, 0)", access="write",
                                size=4, allocation_size=4000, source=None,
                                allocation_index=self.calls(archive, "hipMalloc")[0])
                self.assertIn(fault["instruction"], ("global_store_dword", "global_store_b32"))

    def test_use_after_free_with_its_source_line(self):
        source = (harness.ROOT / SOURCE).read_text().splitlines()
        line = next(i for i, text in enumerate(source, 1) if "the line of add" in text)
        archive = self.workload("use_after_free", options=["--keep-debug-info"], status=None)
        fault = self.fault(archive, "--check-memory")
        self.assert_has(fault, kernel="add", index=self.launches(archive)[1], allocation_size=256,
                        allocation_index=self.calls(archive, "hipMalloc")[0])
        self.assertIn("freed 256-byte allocation", fault["text"])
        self.assertTrue(fault["source"].endswith(f"workloads.hip:{line}"), fault)
        for option in ("--sync-after-launch", "--sync-after-event"):
            fault = self.fault(archive, option, env=harness.OWN_PAGES)
            self.assert_has(fault, index=self.launches(archive)[1])

    def test_an_overrun_of_pooled_memory(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                archive = self.workload("pool_overrun", sdk=sdk)
                self.assert_has(self.fault(archive, "--check-memory", sdk=sdk), kernel="add",
                                index=self.launches(archive)[1], allocation_size=4000,
                                allocation_index=self.calls(archive, "hipMallocAsync")[1])

    def test_a_kernel_may_outlast_the_release_of_its_memory(self):
        self.assert_verdict(self.replay(self.workload("late_kernel"), "--check-memory"),
                            "reproduced")

    def test_correct_programs_get_no_report(self):
        for name in CORRECT_CASES:
            with self.subTest(case=name):
                replay = self.replay(self.record(harness.case(name)), "--check-memory")
                self.assert_verdict(replay, "reproduced")


class Hangs(DebugTest):
    def test_launches_that_a_download_waited_for_are_no_suspects(self):
        archive = self.workload("fault_after_download", status=None)
        self.assert_has(self.fault(archive), index=self.launches(archive)[-1])

    def test_an_endless_kernel_is_named(self):
        archive = self.workload("endless")
        # Without the option, replay hangs in its own wait for the work that was left queued.
        for options, calls_left in ((["--sync-after-launch"], 1), ([], 0)):
            # A slow machine may take as long over an earlier call, and then needs a longer limit.
            for limit in (500, 2000, 8000, 32000):
                replay = self.replay(archive, *options, "--sync-watchdog-ms", limit)
                if replay["launches"] == 1 and replay["recorded_calls"] - replay["calls"] == calls_left:
                    break
            self.assert_verdict(replay, "timed_out")
            self.assert_has(replay["timeouts"][0], kernel="wait_for_flag",
                            api="hipLaunchKernel" if calls_left else "")


class Traces(DebugTest):
    def test_trace_and_filter(self):
        archive = self.workload("chain")
        replay = self.replay(archive, "--trace-kernels", "--kernel-filter", "twi")
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(lines(replay), [f"call {self.launches(archive)[1]}: twice "
                                         "grid (2, 1, 1) block (64, 1, 1) shared 0 device 0"])
        replay = self.replay(archive, "--trace-kernels", "--kernel-filter", "absent")
        self.assertIn("no launched kernel has 'absent'", str(replay["notes"]))

    def test_hashes_show_the_first_kernel_that_differs(self):
        archive = self.workload("chain")
        right = lines(self.replay(archive, "--hash-launches"))
        other = lines(self.replay(archive, "--hash-launches", *wrong("twice")))
        self.assertEqual([a == b for a, b in zip(right, other)], [True, False, True, False])
        self.assertIn("add changed 256 bytes", right[0])
        self.assertIn("add changed 0 bytes", right[2])

    def test_hashes_do_not_depend_on_addresses_or_on_the_method(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                archive = self.workload("chain", "linked", sdk=sdk)
                first = self.replay(archive, "--hash-launches", sdk=sdk)
                second = self.replay(archive, "--hash-launches", "--no-placement", sdk=sdk,
                                     env=AS_ON_HARDWARE)
                self.assert_verdict(first, "reproduced")
                self.assertEqual(len(lines(first)), 6)
                self.assertEqual(lines(first), lines(second))

"""Each check names its bug, and finds nothing in the mended program or in right ones."""

import functools

import harness
from debugging import AS_ON_HARDWARE, FLAGS, DebugTest

BUGS = "tests/debug/bugs.hip"
CHECKS = ("--check-memory", "--check-races", "--check-uninitialized", "--find-nan")
WITH_LINES = ("--keep-debug-info",)


@functools.cache
def line(mark: str) -> str:
    lines = (harness.ROOT / BUGS).read_text().splitlines()
    (number,) = (i for i, text in enumerate(lines, 1) if text.endswith(f"// @{mark}"))
    return f"bugs.hip:{number}"


class Checks(DebugTest):
    arch = harness.ARCH
    sdk = None

    @property
    def waves(self):
        """In 64 work-items."""
        return 1 if self.arch.startswith("gfx9") else 2

    def bugs(self, *modes, status=0):
        return self.record(harness.program(BUGS, self.sdk, arch=self.arch, flags=FLAGS), *modes,
                           options=WITH_LINES, status=status)

    def faults(self, archive, *options, **settings):
        replay = self.replay(archive, *options, sdk=self.sdk, **settings)
        self.assert_verdict(replay, "faulted")
        for fault in replay["faults"]:
            for key in [key for key in fault if key.endswith("source")]:
                fault[key] = fault[key].rsplit("/", 1)[-1]
            yield fault

    def assert_faults(self, archive, option, *expected, **settings):
        faults = list(self.faults(archive, option, **settings))
        self.assertEqual(len(faults), len(expected), faults)
        for fault, wanted in zip(faults, expected):
            self.assert_has(fault, **wanted)
        return faults

    def test_memory(self):
        archive = self.bugs("lds_overrun", "global_overrun", "kept_pointer",
                            "graph_with_reused_workspace", "graph_with_freed_workspace", status=None)
        frees = self.calls(archive, "hipFree")
        *_, stale, freed = self.assert_faults(
            archive, "--check-memory",
            dict(kernel="count", space="LDS", space_size=1024, offset=1024, work_item="(32, 0, 0)",
                 source=line("count"), index=self.launches(archive)[0]),
            dict(kernel="set_tables", variable="first_table", offset=192, work_item="(48, 0, 0)"),
            dict(kernel="use_kept", check="stale_address", release_index=frees[0], source=line("use_kept")),
            dict(kernel="fill", check="stale_address", release_index=frees[1], node=1),
            dict(kernel="fill", release_index=frees[2], node=1))
        self.assertLess(stale["allocation_index"], frees[1])
        self.assertGreater(stale["new_allocation_index"], frees[1])
        self.assertIn("write to freed memory", freed["text"])

    def test_scratch(self):
        overrun, _ = self.faults(self.bugs("scratch_overrun", status=None), "--check-memory")
        self.assert_has(overrun, kernel="look_up", space="scratch", source=line("look_up"))

    def test_uninitialized(self):
        archive = self.bugs("unzeroed_output", "lds_unwritten", "unwritten_branch", "unwritten_address",
                            "unwritten_times_zero")
        self.assert_faults(
            archive, "--check-uninitialized",
            dict(kernel="partial", use="an atomic", allocation_size=256, count=64, source=line("partial"),
                 allocation_index=self.calls(archive, "hipMalloc")[1]),
            dict(kernel="total", use="a download", space="LDS", offset=240, source=line("total")),
            dict(kernel="when_five", use="a branch", other_kernel="copy", other_source=line("copy")),
            dict(kernel="gather", use="an address"),
            dict(kernel="blend", use="a result in host memory", source=line("blend")))

    def test_races(self):
        archive = self.bugs("missing_barrier", "split_barrier", "memset_other_stream", "graph_branches")
        lds, barrier, *_ = self.assert_faults(
            archive, "--check-races",
            dict(kernel="scan", space="LDS"),
            dict(kernel="two_barriers", check="barrier"),
            dict(kernel="fill", other_function="hipMemsetAsync", source=line("fill"), allocation_size=256,
                 other_index=self.calls(archive, "hipMemsetAsync")[0]),
            dict(kernel="copy", access="read", node=3, other_kernel="fill", other_node=2, count=2 * self.waves))
        self.assertEqual({lds["source"], lds["other_source"]}, {line("refill"), line("reread")})
        self.assertEqual({barrier["source"], barrier["other_source"]},
                         {line("inner barrier"), line("outer barrier")})

    def test_the_cpu_races_with_queued_work(self):
        archive = self.bugs("pinned_rewritten", "upload_rewritten")
        launches, uploads = self.launches(archive), self.calls(archive, "hipMemcpyAsync")
        self.assert_faults(
            archive, "--check-races",
            dict(kernel="copy", index=launches[1], written_after=launches[1], written_before=launches[3]),
            dict(function="hipMemcpyAsync", written_after=uploads[0], written_before=uploads[1]))

    def test_a_nan_leads_to_the_upload_that_held_the_infinity(self):
        archive = self.bugs("nan_from_neighbour")
        launch = dict(kernel="dot", index=self.launches(archive)[4])
        self.assert_faults(archive, "--find-nan", dict(
            **launch, source=line("dot"), cause_offset=576, cause_index=self.calls(archive, "hipMemcpy")[4]))
        self.assert_faults(archive, "--find-nan=f32", dict(**launch, offset=8192), env=AS_ON_HARDWARE)

    def test_a_nan_is_followed_through_lds_and_conversions(self):
        self.assert_faults(self.bugs("fully_masked_row"), "--find-nan",
                           dict(kernel="softmax", source=line("normalize")))

    def test_mended_and_right_programs_get_no_finding(self):
        archive = self.bugs(
            "mend", "lds_overrun", "scratch_overrun", "global_overrun", "kept_pointer",
            "graph_with_reused_workspace", "unzeroed_output", "lds_unwritten", "unwritten_branch",
            "unwritten_address", "unwritten_times_zero", "harmless_unwritten", "missing_barrier",
            "split_barrier", "harmless_sharing", "memset_other_stream", "graph_branches",
            "pinned_rewritten", "upload_rewritten", "harmless_streams", "nan_from_neighbour",
            "fully_masked_row", "harmless_lds_zeros")
        self.assert_verdict(self.replay(archive, *CHECKS, sdk=self.sdk), "reproduced")


class ShortWaves(Checks):
    arch = "gfx1100"

    def setUp(self):
        self.sdk = harness.sdk("7.2.4")


class Cases(DebugTest):
    def test_right_programs_get_no_finding(self):
        for name in ("mapped_host", "managed", "no_hidden_sync", "graph_update", "device_global", "threads"):
            with self.subTest(name):
                self.assert_verdict(self.replay(self.record(harness.case(name)), *CHECKS), "reproduced")


class Compare(DebugTest):
    def steps(self, *modes, sdk=None, arch="gfx90a"):
        return self.record(harness.program(BUGS, sdk, arch=arch, flags=FLAGS), *modes)

    def test_launches_are_paired_across_extra_calls_and_architectures(self):
        sdk = harness.sdk("7.2.4")
        other = self.steps("detour", "steps", "detour", sdk=sdk, arch="gfx1100")
        replay = self.replay(self.steps("steps"), "--compare", other, sdk=sdk)
        self.assert_verdict(replay, "reproduced")
        self.assertIn("6 pairs of launches agree; 0 launches here and 4 there", replay["notes"][-1]["text"])

    def test_the_first_launch_that_differs_is_named(self):
        bad, good = self.steps("detour", "steps"), self.steps("mend", "steps")
        places = dict(kernel="weigh", index=self.launches(bad)[5], other_index=self.launches(good)[3])
        for env in (None, AS_ON_HARDWARE):
            replay = self.replay(bad, "--compare", good, "--tolerance", "f32:0.25:0", env=env)
            self.assert_verdict(replay, "diverged")
            (mismatch,) = replay["mismatches"]
            self.assert_has(mismatch, **places, inputs="different", differing=1, largest_error="0.5")
        self.assert_verdict(self.replay(bad, "--compare", good, "--tolerance", "f32:0.5:0"), "reproduced")

    def test_a_kernel_that_differs_on_equal_inputs(self):
        archive = self.record(harness.case("saxpy"))
        code = harness.code_object("tests/cases/saxpy.hip", flags=["-DWRONG"])
        replay = self.replay(archive, "--compare", archive, "--replace-kernel", f"saxpy={code}")
        self.assert_has(replay["mismatches"][-1], kernel="saxpy", inputs="equal")
        self.assertIn("first at byte 3109 of argument 2", replay["mismatches"][-1]["text"])
        self.assert_verdict(self.replay(archive, "--compare", self.steps("steps")), "inconclusive")


class Hangs(DebugTest):
    def test_the_running_kernel_and_its_loop_are_named(self):
        archive = self.record(harness.program(BUGS, flags=FLAGS), "wave64_hang", options=WITH_LINES)
        # A slow machine may take as long over an earlier call, and then needs a longer limit.
        for limit in (500, 2000, 8000, 32000):
            replay = self.replay(archive, "--sync-watchdog-ms", limit)
            if replay["launches"] == 22:
                break
        self.assert_verdict(replay, "timed_out")
        (timeout,) = replay["timeouts"]
        self.assertEqual(timeout["kernel"], "take_turns")
        self.assertRegex(timeout["source"], f"{line('while any')}, .*{line('ballot')}")

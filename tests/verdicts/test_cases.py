"""Right programs that invite a wrong verdict. The first comment of each says how.

HRR_TEST_TIMES=N repeats each test, as scripts/sweep-verdicts does, and adds the large ones.
"""

import functools
import json
import os
import shutil

import harness
from harness import command, run

SOURCE = "tests/verdicts/cases.hip"
TIMES = int(os.environ.get("HRR_TEST_TIMES", 0))


def case(*arguments, since=(), is_large=False):
    """Makes `test_NAME(self, archive)` run on recordings of cases/NAME.h."""

    def decorate(check):
        @functools.wraps(check)
        def test(self):
            if is_large and not TIMES:
                self.skipTest("it is large: run scripts/sweep-verdicts")
            name = check.__name__.removeprefix("test_")
            for self.sdk in self.each_sdk(since):
                self.program = harness.program(SOURCE, self.sdk)
                for time in range(TIMES or 1):
                    with self.subTest(sdk=self.sdk.name, time=time):
                        archive = self.record(self.program, name, *arguments)
                        self.assertTrue(self.recording.stdout.endswith("ok\n"), self.recording)
                        check(self, archive)
                    shutil.rmtree(self.folder)
                    self.folder.mkdir()

        return test

    return decorate


class Cases(harness.Test):
    def ends(self, archive, verdict, *options):
        replay = self.replay(archive, *options, sdk=self.sdk)
        self.assert_verdict(replay, verdict)
        return replay

    def reproduces(self, archive):
        self.assertEqual(self.ends(archive, "reproduced")["caveats"], [])

    def is_caught(self, archive, kernel, *options):
        wrong = harness.code_object(SOURCE, self.sdk, flags=["-DWRONG"])
        return self.ends(archive, "diverged", "--replace-kernel", f"{kernel}={wrong}", *options)

    def is_not_blamed(self, archive):
        replay = self.replay(archive, "--max-wall-seconds", 60, sdk=self.sdk)
        self.assertIn(replay["verdict"], ("reproduced", "inconclusive"), replay)

    @case(is_large=True)
    def test_ring_mapped(self, archive):
        self.reproduces(archive)

    @case()
    def test_chunks_in_place(self, archive):
        self.reproduces(archive)
        diff = run([command("hrr-archive"), "diff", archive, archive], status=2)
        self.assertIn("hrr-replay --compare", diff.stderr)

    @case()
    def test_producer_thread(self, archive):
        self.reproduces(archive)

    @case(is_large=True)
    def test_slow_kernel(self, archive):
        self.reproduces(archive)

    @case()
    def test_one_based(self, archive):
        self.reproduces(archive)

    @case()
    def test_pool_padding(self, archive):
        self.reproduces(archive)

    @case()
    def test_query_past_end(self, archive):
        self.reproduces(archive)

    @case()
    def test_source_changes_during_upload(self, archive):
        self.reproduces(archive)

    @case()
    def test_stack_padding(self, archive):
        self.reproduces(archive)

    @case()
    def test_device_function_table(self, archive):
        self.reproduces(archive)

    @case(is_large=True)
    def test_many_events(self, archive):
        self.reproduces(archive)

    @case(is_large=True)
    def test_managed_table(self, archive):
        self.reproduces(archive)

    @case(20, is_large=True)
    def test_big_managed(self, archive):
        self.reproduces(archive)

    @case(is_large=True)
    def test_key_value(self, archive):
        self.reproduces(archive)

    @case()
    def test_ring_unchecked(self, archive):
        self.reproduces(archive)
        self.is_caught(archive, "produce")

    @case()
    def test_kept_result(self, archive):
        self.reproduces(archive)
        self.is_caught(archive, "solve")

    @case()
    def test_printf_only(self, archive):
        self.reproduces(archive)
        self.is_caught(archive, "show")

    @case()
    def test_int_tolerance(self, archive):
        self.reproduces(archive)
        self.is_caught(archive, "classify")
        self.is_caught(archive, "classify", "--tolerance", "f32:1e-6:0")

    @case(is_large=True)
    def test_compaction(self, archive):
        self.reproduces(archive)

    @case()
    def test_clock_kernel(self, archive):
        self.assertIn("clock", self.ends(archive, "inconclusive")["doubts"][0]["text"])

    @case()
    def test_persistent(self, archive):
        self.is_not_blamed(archive)

    @case()
    def test_spin_result(self, archive):
        self.is_not_blamed(archive)

    @case()
    def test_impatient(self, archive):
        """If each poll waited for the GPU to settle, this would take an hour."""
        self.reproduces(archive)

    @case()
    def test_callback_between(self, archive):
        self.ends(archive, "reproduced", "--stub-callbacks")

    @case()
    def test_failed_upload(self, archive):
        self.reproduces(archive)
        uploads = [call["api"] for call in self.dump(archive) if '"upload"' in json.dumps(call)]
        self.assertEqual(uploads, ["hipMemcpy"])

    def test_roomy_pool(self):
        self.sdk = harness.sdk("5.7.1")
        archive = self.record(harness.program(SOURCE, self.sdk), "roomy_pool")
        self.reproduces(archive)
        source = self.new_path("")
        run([command("hrr-archive"), "export", "-o", source, archive])
        self.assertRegex("".join(file.read_text() for file in source.glob("*.c")),
                         r"put\(.*4040.*\n.*hipMemcpyHostToDevice")

    @case("writes")
    def test_far_offset(self, archive):
        for unwatched in archive, self.record(self.program, "far_offset", "reads"):
            self.assertIn("--watch-all", self.ends(unwatched, "inconclusive")["doubts"][0]["text"])
        for access in "reads", "writes":
            watched = self.record(self.program, "far_offset", access, options=("--watch-all",))
            self.reproduces(watched)
        self.is_caught(watched, "move_far")

    @case()
    def test_odd_pointers(self, archive):
        self.reproduces(archive)

    @case()
    def test_read_then_downloaded(self, archive):
        self.reproduces(archive)

    @case()
    def test_overtaking(self, archive):
        self.assertRegex(self.ends(archive, "inconclusive")["doubts"][0]["text"],
                         "nothing orders this atomic after the atomic by .*take_slot")

    @case()
    def test_device_reset(self, archive):
        self.reproduces(archive)

    @case()
    def test_raised_flag(self, archive):
        wrong = harness.code_object(SOURCE, self.sdk, flags=["-DWRONG"])
        replay = self.ends(archive, "inconclusive", f"--replace-kernel=raise_flag={wrong}")
        self.assertRegex(replay["doubts"][0]["text"], "a write which has not come.*await_flag")

    @case()
    def test_steps(self, archive):
        diff = [command("hrr-archive"), "diff", "--data"]
        cut, other_cut = (self.record(self.program, "steps", step, options=("--max-size", "200K"))
                          for step in (200, 100))
        other = self.record(self.program, "steps", 100)
        run([*diff, archive, other], status=1)
        for pair in ((cut, other_cut), (cut, other), (archive, other_cut)):
            self.assertIn("lacks the later calls", run([*diff, *pair], status=2).stderr)

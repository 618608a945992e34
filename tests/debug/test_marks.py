"""--check-memory holds kernels to the pieces that an allocator has marked."""

import re
import sys

import harness
from debugging import DebugTest

SOURCE = "tests/debug/marks.hip"
RIGHT = ("released_after_capture", "neighbours", "released_while_queued", "freed_pool")
BUGS = (
    dict(check="overrun", access="write", piece_size=256, offset=256, other_piece_size=256),
    dict(check="overrun", piece_size=240, offset=240, work_item="(60, 0, 0)", other_piece_size=None),
    dict(check="use_after_release", piece_size=256, offset=0),
    dict(check="overrun", bytes_before=8, work_item="(0, 0, 0)"),
    dict(check="overrun", node=1, offset=256, work_item="(63, 0, 0)"),
)


class Marks(DebugTest):
    def marks(self, *modes, **settings):
        return self.record(harness.program(SOURCE), *modes, **settings)

    def trim(self, archive, first):
        small = self.new_path()
        replay = self.replay(archive, "--trim", f"{first}:", "-o", small)
        self.assertEqual(replay.result.status, 0, replay)
        return small

    def assert_bugs(self, archive):
        replay = self.replay(archive, "--check-memory")
        self.assert_verdict(replay, "faulted")
        self.assertEqual([re.search(r"fill<(\d)>", fault["kernel"])[1] for fault in replay["faults"]],
                         list("12345"))
        for fault, expected in zip(replay["faults"], BUGS):
            self.assert_has(fault, **expected)
        return replay["faults"]

    def assert_clean(self, archive):
        replay = self.replay(archive, "--check-memory")
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["caveats"], [])

    def test_overruns_and_late_uses_are_named_in_a_recording_and_in_its_cuts(self):
        archive = self.marks("bugs")
        marks, launches = self.calls(archive, "hrr_mark_allocation"), self.launches(archive)
        neighbour, _, late, *_ = self.assert_bugs(archive)
        self.assert_has(neighbour, index=launches[2], piece_index=marks[0], other_piece_index=marks[5])
        self.assert_has(late, piece_index=marks[2], release_index=self.calls(archive, "hrr_mark_release")[0])
        self.assert_bugs(self.trim(archive, launches[2]))
        self.assert_has(self.fault(self.isolate(archive, launches[4]), "--check-memory"), **BUGS[2])

    def test_a_window_has_the_marks_from_before_it(self):
        self.assert_bugs(self.marks("bugs", options=("--from", "launch:1")))

    def test_right_programs_get_no_finding(self):
        archive = self.marks(*RIGHT)
        self.assert_clean(archive)
        (graph,) = self.calls(archive, "hipGraphLaunch")
        self.assert_clean(self.trim(archive, graph))
        self.assert_clean(self.isolate(archive, f"{graph}:2"))

    def test_marks_outside_an_allocation_are_a_caveat(self):
        replay = self.replay(self.marks("stray_marks"), "--check-memory")
        self.assert_verdict(replay, "reproduced")
        self.assertIn("no one allocation holds it", str(replay["caveats"]))

    def test_marks_do_nothing_without_hrr_record(self):
        harness.run([*harness.softgpu(), *harness.program(SOURCE).command("bugs")])

    def test_python_marks_through_ctypes(self):
        archive = self.new_path()
        harness.run([*harness.softgpu(), harness.command("hrr-record"), "-o", archive, sys.executable,
                     harness.ROOT / "tests/debug/marks_by_ctypes.py", harness.installed_sdk().library,
                     harness.code_object(SOURCE)])
        self.assert_has(self.fault(archive, "--check-memory"), check="overrun", piece_size=128,
                        other_piece_size=128, work_item="(32, 0, 0)")

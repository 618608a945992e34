"""--from, --until and --keep-last, and roctx ranges."""

import json

import harness
from cutting import SOURCE, CutTest, holds_weights


class Windows(CutTest):
    def assert_window(self, archive, launches, **settings):
        replay = self.replay(archive, **settings)
        self.assert_verdict(replay, "reproduced")
        self.assertIn(replay["launches"], launches)
        self.assertIn("starts with a checkpoint", str(replay["notes"]))

    def test_each_kind_of_state(self):
        for sdk, mode in self.kinds_of_state():
            with self.subTest(sdk=sdk.name, mode=mode):
                # The first checkpoint is read back for the second, and that one for the third.
                archive = self.record(harness.program(SOURCE, sdk), mode,
                                      options=("--from", "launch:1", "--keep-last", 1))
                self.assert_window(archive, range(1, 7 if mode == "graphs" else 5), sdk=sdk)

    def test_each_kind_of_moment(self):
        (self.folder / "there").touch()
        for start, end, launches in (("launch:3", "launch:5", 2), ("profiler", "profiler", 2),
                                     ("range:middle", "range:middle", 2),
                                     ("file:there", "seconds:1000", 6), ("seconds:0", "file:no", 6)):
            with self.subTest(start=start):
                archive = self.record(harness.program(SOURCE), "signals",
                                      options=("--from", start, "--until", end))
                self.assertIn("after one wait for the GPU", self.recording.stderr)
                self.assert_window(archive, [launches])

    def test_nothing_is_kept_before_the_window(self):
        archive = self.record(harness.case("training"), 2, options=("--from", "launch:9"))
        self.assertIn("the window never opened", self.recording.stderr)
        self.assertFalse(holds_weights(archive))
        archive = self.record(harness.program(SOURCE), "churn", options=("--from", "launch:9"))
        self.assertLess(len(self.dump(archive)), 17000)

    def test_the_last_launches_outlive_a_kill(self):
        archive = self.record(harness.program(SOURCE), "signals", 23, options=("--keep-last", 5),
                              status=None)
        self.assert_window(archive, [8])
        packed = self.new_path(".pack")
        harness.run([harness.command("hrr-archive"), "pack", "-o", packed, archive])
        self.assertEqual(self.dump(packed), self.dump(archive))

    def test_mistakes_are_named(self):
        for options, text in ((("--from", "soon"), "is none of launch:N"),
                              (("--until", "seconds:-1"), "not a number of seconds"),
                              (("--from", "launch:2", "--until", "launch:2"), "must come after"),
                              (("--keep-last", 0), "--keep-last")):
            result = harness.run([harness.command("hrr-record"), "-o", self.new_path(), *options,
                                  "true"], status=2)
            self.assertIn(text, result.stderr)


class Ranges(CutTest):
    def test_they_are_shown_wherever_a_launch_is(self):
        archive = self.record(harness.program(SOURCE), "signals")
        tool = harness.command("hrr-archive")
        self.assertRegex(harness.run([tool, "dump", archive]).stdout,
                         r"hipLaunchKernel.*middle.*layer.*mark=.*here")
        events = json.loads(harness.run([tool, "timeline", archive]).stdout)["traceEvents"]
        self.assertEqual(sorted(event["name"] for event in events if event.get("cat") == "roctx"),
                         ["here"] + ["layer"] * 6 + ["middle"])
        replay = self.replay(archive, "--timing", "--drop", "hipLaunchKernel")
        self.assertEqual([finding.get("range") for finding in replay["mismatches"]][1:3],
                         [None, "middle"])
        rows = self.replay(archive, "--timing")["timing"]
        self.assertEqual([(row["kernel"], row["range"], row["count"]) for row in rows],
                         [("add", "layer", 6)])

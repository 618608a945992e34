"""Which passes the supervisor makes, and the verdict that it draws from them."""

import harness

WORKER = harness.BUILD / "tests/playback/scripted-worker"
DROP = ("--drop", "hipFree")


class Passes(harness.Test):
    def scripted(self, archive, scripts, *options):
        """See scripted_worker.c for the letters."""
        log = self.folder / "passes"
        log.unlink(missing_ok=True)
        replay = self.replay(archive, "--loader", WORKER, *options,
                             env={f"PASS_{i}": script for i, script in enumerate(scripts)})
        return replay, log.read_text().splitlines()

    def check(self, archive, rows):
        for scripts, options, verdict, passes in rows:
            with self.subTest(scripts=scripts, options=options):
                replay, made = self.scripted(archive, scripts, *options)
                self.assert_verdict(replay, verdict)
                self.assertEqual(made, passes)
                self.assertEqual(bool(replay["doubts"]), verdict == "inconclusive")
                self.assertEqual(len(replay["caveats"]), len(replay["doubts"]))

    def test_with_device_memory_alone(self):
        self.check(self.record(harness.case("saxpy")), [
            (["s."], (), "reproduced", ["[] plain"]),
            (["d."], (), "inconclusive", ["[] plain"]),
            (["sm"], (), "inconclusive", ["[] plain"]),
            (["msm"], (), "diverged", ["[] plain"]),
            (["mak", "."], (), "reproduced", ["[] plain", "[0] plain"]),
            (["am"] * 4, (), "inconclusive",
             ["[] plain", "[0] plain", "[01] plain", "[012] plain final"]),
            (["m"], DROP, "diverged", ["[]"]),
            (["sm", "s."], DROP, "diverged", ["[]", "[0] plain quiet"]),
            (["sm", "sm"], DROP, "inconclusive", ["[]", "[0] plain quiet"]),
            (["sm"], ("--timing",), "inconclusive", ["[]"]),
        ])

    def test_with_host_memory_that_kernels_reach(self):
        self.check(self.record(harness.case("mapped_host")), [
            (["."], (), "reproduced", ["[] plain"]),
            (["s.", "sm"], DROP, "diverged", ["[] plain quiet", "[0] final clean"]),
            (["sm", "sm"], DROP, "inconclusive", ["[] plain quiet", "[0] final"]),
            (["a", ".", "."], ("--timing",), "reproduced",
             ["[] plain quiet", "[0] plain quiet", "[01] final clean"]),
            (["a", "a", "a", "."], DROP, "inconclusive",
             ["[] plain quiet", "[0] plain quiet", "[01] plain quiet final", "[012] final"]),
        ])

    def test_what_is_shown(self):
        archive = self.record(harness.case("mapped_host"))
        replay, _ = self.scripted(archive, ["i", ".ii"], *DROP)
        self.assertEqual((replay["supplied_bytes"], replay.result.stderr),
                         (2000, "output of pass 1\n"))
        replay, _ = self.scripted(archive, ["sk"])
        self.assert_verdict(replay, "faulted")
        self.assertEqual(replay["caveats"], ["call 0: as scripted"])
        shown = harness.run([harness.command("hrr-replay"), "--loader", WORKER, archive],
                            env={"PASS_0": "a", "PASS_1": ".i"}, cwd=self.folder)
        self.assertIn("replaying again", shown.stderr)
        self.assertIn("1 byte checked, 1,000 bytes supplied while the GPU was busy\n", shown.stdout)

"""Runs the commands of docs/windows.md, and looks for the output that it shows."""

import os
import re
import shlex

import harness
from cutting import CutTest, holds_weights, size_of


class Walkthrough(CutTest):
    def test_a_crash_becomes_a_report_without_the_weights(self):
        manual = (harness.ROOT / "docs/windows.md").read_text()
        session = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL))
        env = {"PATH": f"{harness.BUILD / 'bin'}:{os.environ['PATH']}"}
        (self.folder / "training").symlink_to(harness.case("training").path)
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            result = harness.run(shlex.split(command), env=env, cwd=self.folder, status=None)
            for line in shown:
                pattern = ".*".join(map(re.escape, line.split("...")))
                self.assertRegex(result.stdout + result.stderr, f"(?m)^{pattern}$", result)
        last, small = self.folder / "last.hrr", self.folder / "small.hrr"
        self.assertLess(size_of(last), 12 << 20)
        self.assertGreaterEqual(self.assert_faults_in_gather(last)["launches"], 20)
        self.assertLess(size_of(small), 100 << 10)
        self.assertEqual(self.assert_faults_in_gather(small)["launches"], 1)
        self.assertEqual([holds_weights(path) for path in (last, small, self.folder / "report")],
                         [True, False, False])

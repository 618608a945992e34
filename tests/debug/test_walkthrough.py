"""Runs the commands of docs/debugging.md, and looks for the output that it shows."""

import os
import re
import shlex
import shutil

import harness


class Walkthrough(harness.Test):
    def test_each_command_prints_what_is_shown(self):
        if harness.installed_sdk().name != "5.2.3":
            self.skipTest("the walk-through shows the code and the call indexes of HIP 5.2.3")
        manual = (harness.ROOT / "docs/debugging.md").read_text()
        session = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL))
        steps = re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]
        env = {"PATH": f"{harness.BUILD / 'bin'}:{os.environ['PATH']}"}
        shutil.copy(harness.ROOT / "examples/overrun.hip", self.folder)
        self.assertGreater(len(steps), 5)
        for step in steps:
            command, *shown = step.splitlines()
            result = harness.run(shlex.split(command), env=env, cwd=self.folder, status=None)
            self.assertIn(result.status, (0, 1) if shown else (0,), result)
            for line in shown:
                pattern = ".*".join(map(re.escape, line.split("...")))
                self.assertRegex(result.stdout, f"(?m)^{pattern}$", result)

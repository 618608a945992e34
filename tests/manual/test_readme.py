"""The README says what really happens."""

import os
import re

import harness
from harness import ROOT, run

README = (ROOT / "README.md").read_text()


def portable(text):
    """The fault may come before or after its launch has returned, which changes the counts."""
    text = re.sub(r"faulted: .*", "faulted:", text)
    return re.sub(r"process \d+", "process PID", re.sub(r"at \S*/", "at ", text))


class Readme(harness.Test):
    def test_the_demo_prints_what_the_readme_shows(self):
        if os.path.exists("/dev/kfd") or harness.installed_sdk().name != "5.2.3":
            self.skipTest("the README shows Debian 12 with no GPU")
        shown = re.search(r"```console\n(.*?)```", README, re.S)[1]
        demo = run(["sh", "-c", "scripts/demo 2>&1"], cwd=ROOT, env={"HRR_BUILD_DIR": harness.BUILD})
        self.assertEqual(portable(demo.stdout[demo.stdout.index("$ hipcc"):]), portable(shown))

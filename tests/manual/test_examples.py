"""Runs each page's console blocks in one folder, and looks for the output that they show."""

import os
import re
import shutil

import harness
import pages
from window.cutting import CutTest, holds_weights, size_of

# Open MPI wants these where the tests run as root, or on one core.
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
       "OMPI_MCA_rmaps_base_oversubscribe": 1, "OMPI_MCA_hwloc_base_binding_policy": "none"}


class Examples(CutTest):
    def setUp(self):
        if os.path.exists("/dev/kfd") or harness.installed_sdk().name != "5.2.3":
            self.skipTest("the examples show the code and the call indexes of HIP 5.2.3, with no GPU")

    def follow(self, page):
        """Returns the folder in which it worked."""
        folder = self.folder / page.stem
        folder.mkdir()
        shutil.copy(harness.ROOT / "examples/overrun.hip", folder)
        bugs = harness.program("tests/debug/bugs.hip", flags=("-gline-tables-only",))
        for name, program in {"saxpy": harness.case("saxpy"), "training": harness.case("training"),
                              "bugs": bugs}.items():
            shutil.copy(program.path, folder / name)
        env = MPI | {"PATH": f"{harness.BUILD / 'bin'}:{os.environ['PATH']}", "PREFIX": harness.BUILD,
                     "ROCM_LIB": harness.installed_sdk().library.parent}
        for block in pages.read(page):
            for command, shown in block.steps() if block.is_example else []:
                result = harness.run(["bash", "-c", f"{command} 2>&1"], env=env, cwd=folder,
                                     status=None if shown else 0)
                printed = iter(result.stdout.splitlines())
                for line in shown:
                    pattern = ".*".join(map(re.escape, line.split("...")))
                    self.assertTrue(any(re.fullmatch(pattern, text) for text in printed),
                                    f"{page.name} shows {line!r}, which is not next in{result}")
        return folder

    def test_each_command_prints_what_is_shown(self):
        for page in pages.PAGES:
            if page.name != "sharing.md" and any(block.is_example for block in pages.read(page)):
                with self.subTest(page.name):
                    self.follow(page)

    def test_a_crash_becomes_a_report_without_the_weights(self):
        folder = self.follow(harness.ROOT / "docs/sharing.md")
        last, small = folder / "last.hrr", folder / "small.hrr"
        self.assertLess(size_of(last), 12 << 20)
        self.assertGreaterEqual(self.assert_faults_in_gather(last)["launches"], 20)
        self.assertLess(size_of(small), 100 << 10)
        self.assertEqual(self.assert_faults_in_gather(small)["launches"], 1)
        self.assertEqual([holds_weights(path) for path in (last, small, folder / "report")],
                         [True, False, False])

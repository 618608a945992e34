"""Building the matrix's workloads for an SDK, and running hrr-matrix on them."""

import json
import re
from xml.etree import ElementTree

import harness
from harness.programs import matrix_workloads

TIME_LIMIT = 1100


class Test(harness.Test):
    def run_matrix(self, sdk, workloads, *options, runner=None):
        """Sets `self.result`, checks that the three reports agree, and returns the JSON one."""
        results, junit = self.new_path(".json"), self.new_path(".xml")
        self.result = harness.run(
            [runner or harness.command("hrr-matrix"), "--softgpu", *sdk.replay_options(),
             "--json", results, "--junit", junit, *options, workloads],
            status=None, timeout=TIME_LIMIT)
        self.assertTrue(results.exists(), self.result)
        report = json.loads(results.read_text())
        suite = ElementTree.parse(junit).getroot()
        self.assertEqual(len(suite.findall("*/failure")), report["failures"])
        self.assertEqual(len(suite), int(suite.get("tests")))
        self.assertEqual(len(re.findall("^failed ", self.result.stdout, re.MULTILINE)),
                         report["failures"])
        self.assertEqual(self.result.status, 1 if report["failures"] else 0)
        return report

    def assert_matrix_passes(self, sdk):
        report = self.run_matrix(sdk, matrix_workloads(sdk))
        self.assertEqual(re.findall("^failed .*", self.result.stdout, re.MULTILINE), [])
        exported = [function for function in report["functions"] if function["exported"]]
        exercised = [function for function in exported if function["verdict"] == "exercised"]
        self.assertGreaterEqual(len(exercised) / len(exported), 0.85)
        dropped = sum(1 for function in exercised if function["dropped"])
        tiers = " | ".join(f"{tier['exercised']}/{tier['exported']}" for tier in report["tiers"])
        self.assertIn(f"| {sdk.name} | {len(exercised)}/{len(exported)} "
                      f"({len(exercised) / len(exported):.1%}) | {tiers} | {dropped} |",
                      (harness.ROOT / "docs/matrix.md").read_text().splitlines())

"""The script that people with a GPU run, with the software GPU in its place."""

import harness

SCRIPT = harness.ROOT / "scripts/check-hardware"


class CheckHardware(harness.Test):
    def test_it_reports_both_replays_of_each_program(self):
        report = self.new_path(".md")
        harness.run([SCRIPT, "--softgpu", "-o", report, "managed", "one_based"])
        self.assertIn("| managed | reproduced | reproduced |", report.read_text())
        self.assertIn("| one_based | reproduced | reproduced |", report.read_text())
        self.assertIn("stood in for hardware", report.read_text())

    def test_it_names_a_program_that_it_lacks(self):
        self.assertIn("no program 'sxapy'", harness.run([SCRIPT, "--softgpu", "sxapy"], status=2).stderr)

"""The whole matrix on the newest release."""

import os
import re
from unittest import mock

import harness
from harness.programs import matrix_workloads
from matrix import running


def words_in(paths):
    return {word for path in paths for word in re.findall(r"\w+", path.read_text())}


class Matrix(running.Test):
    def test_no_failure(self):
        self.assert_matrix_passes(harness.sdk("7.2.4"))

    def test_gpu_with_no_images(self):
        sdk = harness.sdk("7.2.4")
        workloads = matrix_workloads(sdk, "gfx942", only="tools")
        with mock.patch.dict(os.environ, HRR_SOFTGPU_ARCH="gfx942"):
            report = self.run_matrix(sdk, workloads, "--only", "tools")
        verdicts = {function["name"]: function["verdict"] for function in report["functions"]}
        self.assertEqual(verdicts["__hipRegisterTexture"], "exercised")
        self.assertEqual(verdicts["__hipRegisterSurface"], "exercised")

        sources = {*(harness.ROOT / "matrix/workloads").rglob("*.*")}
        skipped = {path for path in sources if "require_images" in path.read_text()}
        lost = (words_in(skipped) - words_in(sources - skipped)) & verdicts.keys()
        self.assertGreater(len(lost), 60)
        self.assertEqual([name for name in lost if verdicts[name] != "unreachable"], [])

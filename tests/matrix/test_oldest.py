"""The whole matrix on the oldest release."""

import harness
from matrix import running


class Matrix(running.Test):
    def test_no_failure(self):
        self.assert_matrix_passes(harness.sdk("5.2.3"))

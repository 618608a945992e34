"""Compiled kernels, whose results the host computes from the same source."""

import harness


class Kernels(harness.Test):
    def check(self, *arguments, **options):
        program = harness.program("tests/isa/kernels.hip", *arguments, **options)
        self.assertEqual(self.execute(program).stdout, "ok\n")

    def test_the_default_processor(self):
        self.check()

    def test_gfx942(self):
        self.check(harness.sdk("7.2.4"), arch="gfx942")

    def test_gfx1100(self):
        self.check(harness.sdk("7.2.4"), arch="gfx1100")

    def test_gfx1201_with_long_waves(self):
        self.check(harness.sdk("7.2.4"), arch="gfx1201", flags=["-mwavefrontsize64"])

    def test_aligned_accesses_are_whole(self):
        self.assertEqual(self.execute(harness.program("tests/isa/whole.hip")).stdout, "ok\n")

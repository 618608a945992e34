"""A fault stops the program with a report, or goes to whoever asked for it."""

import signal

import harness


class Faults(harness.Test):
    def fault(self, mode, *gpu, env=harness.OWN_PAGES):
        program = harness.program("tests/softgpu/faults.hip")
        return self.execute(program, mode, gpu=gpu, env=env, status=-signal.SIGABRT)

    def test_rocrs_blocks_absorb_a_small_overrun(self):
        result = self.execute(harness.program("tests/softgpu/faults.hip"), "overrun")
        self.assertEqual(result.stdout.splitlines()[-1], "ok")

    def test_an_overrun_is_reported_in_full(self):
        result = self.fault("overrun")
        start = int(result.stdout, 16)
        for text in ("write to unmapped memory", "kernel poke", "global_store_dword",
                     "workgroup (2, 0, 0), work-item (70, 0, 0)",
                     f"address {start + 4120:#x}, size 4",
                     f"120 bytes past the end of the allocation of 4000 bytes at {start:#x}"):
            self.assertIn(text, result.stderr)

    def test_each_cause_is_named(self):
        for mode, text in (("after_free", "write to unmapped memory"),
                           ("pageable", "write to unmapped memory"),
                           ("without_peer_access", "this GPU has no access"),
                           ("underrun", "8 bytes before the allocation of 4000 bytes"),
                           ("misaligned", "misaligned atomic"),
                           ("wild_call", "jump out of the code object, to 0x0"),
                           ("nonsense", "lacks the instruction 0xfc001234"),
                           ("trap", "trap"),
                           ("privileged", "lacks the instruction s_rfe_b64"),
                           ("stack_overflow", "stack overflow")):
            with self.subTest(mode=mode):
                self.assertIn(text, self.fault(mode, "--gpus", 2).stderr)

    def test_xnack_lets_kernels_reach_pageable_memory(self):
        program = harness.program("tests/softgpu/faults.hip")
        result = self.execute(program, "pageable", gpu=("--arch", "gfx90a:xnack+"))
        self.assertEqual(result.stdout, "ok\n")

    def test_the_programs_read_only_pages_are_not_written(self):
        self.assertIn("write to read-only memory",
                      self.fault("read_only", "--arch", "gfx90a:xnack+").stderr)
        self.assertRegex(self.fault("copy_to_read_only").stderr,
                         "write to read-only memory\n.* in a copy or fill")

    def test_declared_bounds(self):
        self.assertEqual(self.fault("beyond_declared", env={}).stdout,
                         "poke: write to memory outside every allocation, 400 into tag 42\n")
        self.assertEqual(self.fault("retired", env={}).stdout,
                         "poke: write to freed memory, 12 into tag 42\n")

    def test_watched_pages(self):
        result = self.execute(harness.program("tests/softgpu/faults.hip"), "watched")
        self.assertEqual(result.stdout, "ok\n")

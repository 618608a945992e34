"""Each instruction, assembled by LLVM and run alone, against a model of it in Python."""

import functools

import harness
from isa import (atomic_cases, float_cases, image_cases, integer_cases, matrix_cases, memory_cases,
                 minifloat_cases, modifier_cases, packed_cases, rdna_cases, scalar_cases)
from isa.disassembly import decode_bytes
from isa.machine import ARCHS, Machine, assemble, check, meanings

FAMILIES = (scalar_cases, integer_cases, float_cases, packed_cases, modifier_cases, memory_cases,
            atomic_cases, image_cases, matrix_cases, minifloat_cases, rdna_cases)
# Architectures share their meanings. These repeat the last turn of a case that another has run.
REPEATING = ("gfx942", "gfx1100", "gfx1200")


@functools.cache
def plan(family):
    """For each architecture, its cases, each with its code and the turns to run."""
    cases, runs, seen = list(family.cases()), {}, set()
    for arch in ARCHS:
        chosen = [case for case in cases if arch in case.archs
                  and (case not in seen or arch in REPEATING or case.archs != ARCHS)]
        codes = assemble([case.text for case in chosen], arch) if chosen else []
        runs[arch] = [(case, code, range(case.turns - 1 if case in seen else 0, case.turns))
                      for case, code in zip(chosen, codes) if code]
        seen |= {case for case, _, _ in runs[arch]}
    return runs, [case.text for case in cases if case not in seen]


class Instructions(harness.Test):
    def check_family(self, family):
        runs, never_run = plan(family)
        wrong = []
        for arch in ARCHS:
            with Machine(arch) as machine:
                wrong += [f"{arch}: {problem}" for run in runs[arch]
                          if (problem := check(machine, arch, *run))]
        self.assertFalse(len(wrong), "\n" + "\n".join(wrong))
        self.assertEqual(never_run, [])

    def test_scalar(self):
        self.check_family(scalar_cases)

    def test_integer(self):
        self.check_family(integer_cases)

    def test_float(self):
        self.check_family(float_cases)

    def test_packed(self):
        self.check_family(packed_cases)

    def test_modifiers(self):
        self.check_family(modifier_cases)

    def test_memory(self):
        self.check_family(memory_cases)

    def test_atomics(self):
        self.check_family(atomic_cases)

    def test_images(self):
        self.check_family(image_cases)

    def test_matrix(self):
        self.check_family(matrix_cases)

    def test_minifloats(self):
        self.check_family(minifloat_cases)

    def test_rdna(self):
        self.check_family(rdna_cases)

    def test_every_meaning_has_a_case(self):
        untested = {meaning for arch in ARCHS for meaning in meanings(arch).values()} - {"missing"}
        for arch in ARCHS:
            codes = [code for family in FAMILIES for case, code, _ in plan(family)[0][arch]
                     if "fault_kind" not in (case.expect or {})]
            untested -= {meanings(arch).get(part["name"])
                         for parts in decode_bytes(codes, arch, self.folder) for part in parts}
        self.assertEqual(untested, set())

"""Each instruction, assembled by LLVM and run alone, against a model of it in Python."""

import functools

import harness
from isa import (atomic_cases, float_cases, image_cases, integer_cases, matrix_cases, memory_cases,
                 modifier_cases, packed_cases, scalar_cases)
from isa.machine import ARCHS, Machine, assemble, check, opcodes

FAMILIES = (scalar_cases, integer_cases, float_cases, packed_cases, modifier_cases, memory_cases,
            atomic_cases, image_cases, matrix_cases)


@functools.cache
def all_cases(family):
    return list(family.cases())


def cases_for(family, arch):
    known = opcodes(arch) | opcodes(arch, "missing")
    return [case for case in all_cases(family) if arch in case.archs and case.mnemonic in known]


class Instructions(harness.Test):
    def check_family(self, family):
        """The architectures share their handlers, so the second repeats only a case's last turn."""
        wrong, seen = [], set()
        for arch in ARCHS:
            cases = cases_for(family, arch)
            with Machine(arch) as machine:
                for case, code in zip(cases, assemble([case.text for case in cases], arch)):
                    first = case.turns - 1 if case.text in seen and len(case.archs) > 1 else 0
                    if problem := check(machine, case, code, range(first, case.turns)):
                        wrong.append(f"{arch}: {problem}")
            seen |= {case.text for case in cases}
        known = {case.mnemonic for arch in ARCHS for case in cases_for(family, arch)}
        self.assertEqual({case.mnemonic for case in all_cases(family)} - known, set(), "never run")
        self.assertFalse(len(wrong), "\n" + "\n".join(wrong))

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

    def test_every_implemented_instruction_has_a_case(self):
        for arch in ARCHS:
            tested = {case.mnemonic for family in FAMILIES for case in cases_for(family, arch)
                      if "fault_kind" not in (case.expect or {})}
            self.assertEqual(opcodes(arch) - tested, set(), arch)

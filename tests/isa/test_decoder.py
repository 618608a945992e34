"""The decoder against llvm-objdump: on real code objects, and on every opcode of every encoding."""

import random
import re
import struct
from pathlib import Path

import harness
from isa.disassembly import LINE, decode, disagreement, disassemble
from isa.machine import ARCHS, assemble_object, opcodes

ROCRAND = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"

VGPR_SOURCES = 0x04020100
# A first word, the position and the count of its opcodes, and second words that are often valid.
ENCODINGS = [
    (0x80000000, 23, 96, [0]), (0xB0000000, 23, 29, [0]), (0xBE800000, 8, 64, [0]),
    (0xBF000000, 16, 32, [0]), (0xBF800000, 16, 32, [0]),
    (0xC0000000, 18, 256, [0]), (0xC0020000, 18, 256, [0]),
    *((first | source, shift, count, [0, 0x00060600][:1 + (source == 0xF9)])
      for first, shift, count in ((0, 25, 62), (0x7E000000, 9, 128), (0x7C000000, 17, 256))
      for source in (0x100, 0, 0xF9, 0xFA)),
    (0xD0000000, 16, 0x2B0, [VGPR_SOURCES, 0x20100, 0x100, 0]),
    (0xD3800000, 16, 128, [VGPR_SOURCES]),
    (0xD3804000, 16, 128, [0x18000000 | sources for sources in (VGPR_SOURCES, 0x20100, 0x100)]),
    (0xD8000000, 17, 256, [0]), (0xD8010000, 17, 256, [0]), (0xDC000000, 18, 128, [0]),
    (0xDC004000, 18, 128, [0, 0x7F0000]), (0xDC008000, 18, 128, [0, 0x7F0000]),
    (0xE0000000, 18, 128, [0]), (0xE8000000, 15, 16, [0]), (0xF0000100, 18, 128, [0]),
]


def words_to_try(rng):
    """Each opcode with plain operands, and with a few bits of those flipped."""
    for first, shift, count, seconds in ENCODINGS:
        free = [*range(shift), *range(32, 64)]
        if shift < 16:
            free = [*range(shift if shift == 8 else 9), *range(17, 23), *range(32, 64)]
        for number in range(count):
            for second in seconds:
                plain = first | number << shift | second << 32
                yield plain
                for _ in range(5):
                    yield plain ^ sum(1 << bit for bit in rng.sample(free, 3))


def llvm_survives(word):
    """LLVM 19 crashes on the reserved value of SDWA's selects."""
    return word & 0x800001FF != 0xF9 or all(word >> low & 7 != 7 for low in (40, 48, 56))


def code_objects(path):
    """The architecture and the bytes of each code object of ours in a file's bundles."""
    data = path.read_bytes()
    for bundle in re.finditer(BUNDLE, data):
        position = bundle.end() + 8
        for _ in range(struct.unpack_from("<Q", data, bundle.end())[0]):
            offset, size, name_size = struct.unpack_from("<3Q", data, position)
            position += 24 + name_size
            for arch in ARCHS:
                if arch.encode() in data[position - name_size:position]:
                    yield arch, data[bundle.start() + offset:][:size]


class Decoder(harness.Test):
    def compare(self, instructions, arch):
        """Returns each instruction with our decoding of it."""
        pairs = list(zip(instructions, decode(instructions, arch, self.folder), strict=True))
        wrong = [f"{problem}: {theirs}" for theirs, ours in pairs
                 if (problem := disagreement(theirs, ours))]
        self.assertFalse(len(wrong), "\n" + "\n".join(wrong[:200]))
        return pairs

    def check_code_objects(self, objects):
        """Returns how many instructions they hold."""
        total, distinct = 0, {arch: set() for arch in ARCHS}
        for arch, data in objects:
            (self.folder / "object").write_bytes(data)
            instructions = disassemble(self.folder / "object", arch)
            total += len(instructions)
            distinct[arch].update(instructions)
        for arch, instructions in distinct.items():
            pairs = self.compare(sorted(instructions), arch)
            self.assertEqual([theirs for theirs, ours in pairs if ours.get("refused")], [])
        return total

    def check_programs(self, sdk, arch):
        sources = [*harness.CASES.glob("*.hip"), "tests/isa/kernels.hip"]
        objects = [found for source in sources
                   for found in code_objects(harness.program(source, sdk, arch=arch).path)]
        self.assertGreater(self.check_code_objects(objects), 5000)

    def test_rocrand(self):
        self.assertGreater(self.check_code_objects(code_objects(ROCRAND)), 100000)

    def test_programs(self):
        self.check_programs(harness.installed_sdk(), "gfx90a")

    def test_programs_for_gfx942(self):
        self.check_programs(harness.sdk("7.2.4"), "gfx942")

    def test_kernels_of_the_runtime(self):
        for sdk in self.each_sdk():
            folder = self.new_path("")
            folder.mkdir()
            self.execute(harness.case("saxpy", sdk), gpu=("--dump-code", folder))
            objects = [("gfx90a", path.read_bytes()) for path in folder.iterdir()]
            self.assertGreater(self.check_code_objects(objects), 1000)

    def test_every_opcode(self):
        for arch in ARCHS:
            words = filter(llvm_survives, words_to_try(random.Random(arch)))
            source = "".join(f"at{i}: .quad {word}\n" for i, word in enumerate(words))
            # Only what follows a label is one of our words. LLVM remarks on invalid operands.
            found = disassemble(
                assemble_object(source, arch, self.folder), arch, f":\n{LINE}(?!.*;)"
            )
            found = [entry for entry in found if "/*" not in entry[1]]
            accepted = {
                ours["name"] for _, ours in self.compare(found, arch) if "refused" not in ours
            }
            self.assertEqual(accepted, opcodes(arch))

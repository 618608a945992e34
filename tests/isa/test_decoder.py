"""The decoder against llvm-objdump: on real code objects, and on every opcode of every encoding."""

import collections
import random
import re
import struct
from pathlib import Path

import harness
from isa.disassembly import decode, disagreement, disassemble, disassemble_words, is_refused
from isa.machine import GFX9, RDNA, generation, opcodes
from isa.opcode_words import opcode_words

ROCRAND = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")
VARIED = ("gfx950", "gfx1030", "gfx1100", "gfx1200")
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"


def code_objects(path):
    """The architecture and the bytes of each code object of ours in a file's bundles."""
    data = path.read_bytes()
    for bundle in re.finditer(BUNDLE, data):
        position = bundle.end() + 8
        for _ in range(struct.unpack_from("<Q", data, bundle.end())[0]):
            offset, size, name_size = struct.unpack_from("<3Q", data, position)
            position += 24 + name_size
            for arch in ("gfx90a", "gfx942"):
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
        total, distinct = 0, collections.defaultdict(set)
        for arch, data in objects:
            (self.folder / "object").write_bytes(data)
            instructions = disassemble(self.folder / "object", arch)
            total += len(instructions)
            distinct[arch].update(instructions)
        for arch, instructions in distinct.items():
            pairs = self.compare(sorted(instructions), arch)
            self.assertEqual([theirs for theirs, ours in pairs if is_refused(ours)], [])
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

    def check_every_opcode(self, arch, variations):
        words = opcode_words(generation(arch), variations, random.Random(arch))
        found = disassemble_words(
            [
                " ".join(f"{word >> low & 0xFFFFFFFF:X}" for low in (0, 32, 64, 96))
                for word in words
            ],
            arch,
            self.folder,
        )
        accepted = {part["name"] for _, parts in self.compare(found, arch) for part in parts
                    if not is_refused(parts)}
        self.assertEqual(accepted, {name for name in opcodes(arch)
                                    if "/64" not in arch or "dual" not in name})

    def test_every_opcode(self):
        """Those of one generation share their fields, so few need the variations."""
        for arch in (*GFX9, *RDNA, "gfx1200/64"):
            with self.subTest(arch):
                self.check_every_opcode(arch, 2 if arch in VARIED else 0)

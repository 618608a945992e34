"""A pack leaves out the code of kernels that no call used."""

import re
import struct

import harness

MODULES = "tests/runtime/programs/modules.hip"
FLAGS = ("-nogpuinc", "-nogpulib")
HELPER = "static __attribute__((device, {})) int next(int n) {{ return n + 1; }}\n"
MARK = 0xbf800000  # s_nop, whose operand tells the kernels apart


def kernel(number):
    """300 KB, which the kernel jumps over."""
    return (f'extern "C" __attribute__((global)) void k{number}(int *total) {{ *total = next(*total);'
            f'asm volatile(".rept 3\\ns_branch 25000\\n.fill 25000, 4, {MARK + number + 1}\\n.endr"); }}\n')


def without_sizes(code):
    """As Tensile's assembly leaves them: every protected function has the size 0."""
    return re.sub(rb"(\x12\x03.\0.{8}).{8}", lambda found: found[1] + bytes(8), code, flags=re.DOTALL)


class Pack(harness.Test):
    def code(self, *files):
        """A code object with a source file for each tuple of kernels."""
        objects = []
        for numbers in files:
            source = self.new_path(".hip")
            source.write_text(HELPER.format("always_inline" if len(files) > 1 else "noinline") +
                              "".join(map(kernel, numbers)))
            objects.append(self.new_path(".o"))
            harness.run(["clang++-19", "-x", "hip", "--offload-arch=gfx90a", "--cuda-device-only", "-O1",
                         "-S", "-mcode-object-version=4", *FLAGS, source, "-o", f"{source}.s"])
            harness.run(["clang-19", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-c",
                         f"{source}.s", "-o", objects[-1]])
        path = self.new_path(".co")
        harness.run(["ld.lld-19", "-shared", *objects, "-o", path])
        return path

    def kept(self, archive, *options, sdk=None):
        """The kernels whose code is in a pack, which must replay, and equal its archive."""
        tool, pack, folder = harness.command("hrr-archive"), self.new_path(".pack"), self.new_path("")
        self.packing = harness.run([tool, "pack", *options, "-o", pack, archive])
        harness.run([tool, "diff", archive, pack])
        harness.run([tool, "extract", "-o", folder, pack])
        self.assert_verdict(self.replay(pack, sdk=sdk), "reproduced")
        (code,) = [path.read_bytes() for path in folder.glob("*/*.co")]
        return [number for number in range(5) if struct.pack("I", MARK + number + 1) * 100 in code]

    def test_compiled_kernels(self):
        code = self.code(range(5))
        archive = self.record(harness.program(MODULES), "many_kernels", code, 2)
        self.assertEqual(self.recording.stdout, "2\nok\n")
        self.assertEqual(self.kept(archive), [0, 1])
        self.assertIn("left out the code of 3 unused kernels", self.packing.stderr)
        self.assertEqual(self.kept(archive, "--whole-code"), [0, 1, 2, 3, 4])
        archive = self.record(harness.program(MODULES), "as_data", code, options=["--keep-debug-info"])
        self.assertEqual(self.kept(archive), [0, 1, 2, 3, 4])

    def test_kernels_with_no_size_may_hold_the_code_of_others(self):
        code = self.code(range(5))
        code.write_bytes(without_sizes(code.read_bytes()))
        self.assertEqual(self.kept(self.record(harness.program(MODULES), "many_kernels", code, 1)),
                         [0, 1, 2, 3, 4])

    def test_kernels_with_no_size_and_a_file_each(self):
        sdk = self.each_sdk(since=(5, 7))[-1]
        code = self.code([1], [2], [0], [3], [4])
        code.write_bytes(without_sizes(code.read_bytes()))
        archive = self.record(harness.program(MODULES, sdk), "many_kernels", code, 1)
        self.assertEqual(self.kept(archive, sdk=sdk), [0, 2])

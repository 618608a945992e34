"""Code objects as linkers make them."""

import harness

MODULES = "tests/runtime/programs/modules.hip"
KERNELS = 8


class SeveralNotes(harness.Test):
    def test_kernels_of_each_link_partition_are_described(self):
        source, code = self.folder / "many.hip", self.folder / "many.co"
        source.write_text("".join(
            f'extern "C" __attribute__((global)) void k{i}(int *total) {{ *total += {i}; }}\n'
            for i in range(KERNELS)))
        bitcode = harness.code_object(source, harness.sdk("7.2.4"), bare=True, flags=(
            "-nogpuinc", "-nogpulib", "-fgpu-rdc", "-mcode-object-version=4"))
        harness.run(["ld.lld-19", "-shared", "-plugin-opt=mcpu=gfx90a", "--lto-partitions=4",
                     bitcode, "-o", code])
        self.assertEqual(code.read_bytes().count(b"amdhsa.kernels"), 4)
        for sdk in self.each_sdk(since=(5, 7)):
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.program(MODULES, sdk), "many_kernels", code, KERNELS)
                self.assertEqual((self.recording.stdout, self.recording.stderr), ("28\nok\n", ""))
                replay = self.replay(archive, sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual((replay["launches"], replay["caveats"]), (KERNELS, []))

"""A program that uses ROCr and not HIP."""

import harness

LIBRARIES = "/usr/lib/llvm-14/lib"
TARGET = "amdgcn-amd-amdhsa"


class OpenMp(harness.Test):
    def test_it_runs_and_the_recorder_says_that_it_saw_nothing(self):
        program = self.folder / "offload"
        harness.run(["clang-14", "-O2", "-fopenmp", f"-fopenmp-targets={TARGET}",
                     f"-Xopenmp-target={TARGET}", "-march=gfx90a",
                     "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
                     harness.ROOT / "tests/softgpu/offload.c", "-o", program])
        archive = self.new_path()
        result = harness.run([*harness.softgpu(), harness.command("hrr-record"), "-o", archive,
                              program], env={"LD_LIBRARY_PATH": LIBRARIES})
        self.assertEqual(result.stdout, "499500 on the GPU\n")
        self.assertIn("through HSA and not HIP, so that work is not recorded", result.stderr)
        self.assert_verdict(self.replay(archive), "inconclusive")

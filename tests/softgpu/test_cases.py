"""Every program of tests/cases runs right, unrecorded."""

import signal

import harness

SPECIAL = ("call_storm", "killed")
ORDINARY = sorted(path.stem for path in harness.CASES.glob("*.hip") if path.stem not in SPECIAL)


class Cases(harness.Test):
    def run_all(self, sdk, arch):
        for name in ORDINARY:
            with self.subTest(sdk=sdk.name, case=name):
                result = self.execute(harness.case(name, sdk, arch=arch), gpu=("--gpus", 2))
                self.assertEqual((result.stdout, result.stderr), ("ok\n", ""))
        with self.subTest(sdk=sdk.name, case="special"):
            self.execute(harness.case("killed", sdk, arch=arch), status=-signal.SIGKILL)
            storm = self.execute(harness.case("call_storm", sdk, arch=arch), "launch", 100, 2)
            self.assertGreater(float(storm.stdout.split()[0]), 0)
            client = self.execute(harness.case("dlopen_client", sdk, arch=arch), sdk.library)
            self.assertEqual(client.stdout, "ok\n")

    def test_gfx90a(self):
        for sdk in self.each_sdk():
            self.run_all(sdk, "gfx90a")

    def test_gfx942(self):
        self.run_all(harness.sdk("7.2.4"), "gfx942")

    def test_a_runtime_whose_rpath_names_its_own_hsa_library(self):
        self.assertEqual(self.execute(harness.case("saxpy", harness.sdk("6.3.3"))).stdout, "ok\n")

    def test_code_object_versions(self):
        sdk = harness.sdk("7.2.4")
        # Version 6 has the launch interface of 5, for which alone the device libraries are built.
        libraries = [f"--hip-device-lib={name}.bc" for name in
                     ("ockl", "oclc_abi_version_500", "oclc_isa_version_90a")]
        for version, flags in ((4, []), (6, libraries)):
            with self.subTest(version=version):
                program = harness.case("saxpy", sdk,
                                       flags=[f"-mcode-object-version={version}", *flags])
                # An ELF header for AMD's HSA has the ABI 0x40, whose versions count from 2.
                self.assertIn(b"\x7fELF\2\1\1\x40" + bytes([version - 2]), program.path.read_bytes())
                self.assertEqual(self.execute(program).stdout, "ok\n")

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
        for version in (4, 6):
            with self.subTest(version=version):
                program = harness.case("saxpy", sdk, flags=[f"-mcode-object-version={version}"])
                self.assertEqual(self.execute(program).stdout, "ok\n")

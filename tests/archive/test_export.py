"""hrr-archive export: the stand-alone program gives the recording's results, or says that it does not."""

import dataclasses
import shutil

import harness


class Export(harness.Test):
    def export(self, archive, *options, status=0):
        self.exported = self.new_path("") / "it's a $folder"
        self.exported.parent.mkdir()
        return harness.run([harness.command("hrr-archive"), "export", "-o", self.exported, *options,
                            archive], status=status)

    def build(self, archive, sdk=None):
        self.export(archive)
        prefix = (sdk or harness.installed_sdk()).prefix
        made = harness.run(["make", "--silent", "-C", self.exported, f"ROCM_PATH={prefix}",
                            "CFLAGS=-Wall -Wextra -Wno-missing-braces"])
        self.assertEqual(made.stderr, "")
        return self.exported

    def run_built(self, sdk=None, status=0):
        launcher = sdk.launcher() if sdk else []
        return harness.run([*harness.softgpu(), *launcher, self.exported / "reproducer"], status=status)

    def test_results_come_back(self):
        for name in ("struct_pointer", "pointer_table", "managed", "graph_update", "device_global",
                     "threads", "pitched"):
            with self.subTest(name):
                archive = self.record(harness.case(name))
                self.build(archive)
                self.assertRegex(self.run_built().stdout, r"^reproduced: [1-9]\d* bytes checked\n$")

    def test_newest_release(self):
        sdk = harness.sdk("7.2.4")
        self.build(self.record(harness.case("saxpy", sdk)), sdk)
        self.assertEqual(self.run_built(sdk).stdout, "reproduced: 40000 bytes checked\n")

    def test_wrong_kernel(self):
        for name, words in [("saxpy", "byte 3109 of 40000 is"), ("managed", "but was 0x")]:
            with self.subTest(name):
                folder = self.build(self.record(harness.case(name)))
                shutil.copy(harness.code_object(harness.CASES / f"{name}.hip", flags=("-DWRONG",)),
                            folder / "module-1.co")
                self.assertIn(words, self.run_built(status=1).stderr)

    def test_kernel_that_writes_nothing_is_no_success(self):
        source = self.build(self.record(harness.case("managed"))) / "reproducer.c"
        source.write_text(source.read_text().replace(
            '"support.h"\n', '"support.h"\n#define hipLaunchKernel(...) hipSuccess\n'))
        harness.run(["make", "--silent", "-C", self.exported])
        self.assertIn("inconclusive", str(self.run_built(status=4)))

    def test_fault(self):
        source = self.folder / "wild.hip"
        source.write_text('#include "case.h"\n'
                          "__global__ void wild(int *data) { data[-(1L << 32) * (threadIdx.x == 7)] = 1; }\n"
                          "int main() { wild<<<1, 8>>>(device_array<int>(8)); return hipDeviceSynchronize(); }")
        self.build(self.record(harness.program(source), status=None))
        result = self.run_built(status=None)
        self.assertNotEqual(result.status, 0)
        self.assertRegex(result.stderr, r"(?s)GPU fault.*wild.*work-item \(7, 0, 0\)")

    def test_names_stay_text(self):
        saxpy = harness.case("saxpy")
        renamed = dataclasses.replace(saxpy, path=self.folder / "renamed")
        shutil.copy(saxpy.path, renamed.path)
        renamed.path.write_bytes(saxpy.path.read_bytes().replace(b"saxpy", b'"*/\\$'))
        folder = self.build(self.record(renamed))
        self.assertIn(r'kernel_1, "\042*/\134$");', (folder / "reproducer.c").read_text())
        self.run_built()

    def test_refusals_write_nothing(self):
        for name, words in [("host_callback", "call 3 (hipStreamAddCallback): it runs a function"),
                            ("failed_calls", "more than 100,000 calls; keep those that matter with "
                                             "hrr-replay --trim")]:
            with self.subTest(name):
                self.assertIn(words, self.export(self.record(harness.case(name)), status=2).stderr)
                self.assertFalse(self.exported.exists())

    def test_replaces_nothing(self):
        archive = self.record(harness.case("saxpy"))
        before = sorted(archive.rglob("*"))
        result = harness.run([harness.command("hrr-archive"), "export", "-o", archive, archive], status=2)
        self.assertIn("Directory not empty", result.stderr)
        self.assertEqual(sorted(archive.rglob("*")), before)

"""Devices, memory and modules as host code sees them, and the command's options."""

import struct

import harness


class HostTest(harness.Test):
    def host(self, *modes, sdk=None, gpu=(), arch="gfx90a"):
        program = harness.program("tests/softgpu/memory.cpp", sdk)
        self.result = self.execute(program, *modes, gpu=("--arch", arch, *gpu))
        *lines, last = self.result.stdout.splitlines()
        self.assertEqual(last, "ok")
        return lines


class Memory(HostTest):
    def test_each_runtime(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                lines = self.host("describe", "unreadable", "fresh", "fills_and_copies",
                                  "exhaustion", sdk=sdk,
                                  gpu=("--gpus", 2, "--memory", "256M", "--compute-units", 104))
                self.assertEqual(
                    lines, 2 * ["hrr software GPU, gfx90a:sramecc+:xnack-, 256 MiB, 104 units"])

    def test_a_hundred_thousand_allocations(self):
        self.assertEqual(self.host("many_allocations"), [])

    def test_addresses_differ_between_runs(self):
        self.assertNotEqual(self.host("address"), self.host("address"))

    def test_pack(self):
        self.assertEqual(self.host("spacing"), ["8192"])
        self.assertEqual(self.host("spacing", gpu=["--pack"]), ["256"])

    def test_virtual_memory(self):
        for sdk in self.each_sdk(since=(6,)):
            with self.subTest(sdk=sdk.name):
                self.assertEqual(self.host("virtual_memory", sdk=sdk), ["honoured"])
                self.assertEqual(self.host("virtual_memory", sdk=sdk, gpu=["--refuse-hints"]),
                                 ["refused"])

    def test_gfx942_has_no_images(self):
        self.assertEqual(self.host("no_arrays", sdk=harness.sdk("7.2.4"), arch="gfx942"), [])


class Modules(HostTest):
    def setUp(self):
        self.code = harness.code_object("tests/cases/saxpy.hip", bare=True).read_bytes()

    def load(self, code, *gpu):
        (self.folder / "module.co").write_bytes(code)
        return self.host("load_module", gpu=gpu)

    def test_dump_code(self):
        folder = self.folder / "dumped"
        folder.mkdir()
        self.assertEqual(self.load(self.code, "--dump-code", "dumped"), ["loaded"])
        self.assertIn(self.code, [path.read_bytes() for path in folder.iterdir()])

    def test_a_malformed_segment_is_an_error(self):
        code = bytearray(self.code)
        (segments,) = struct.unpack_from("<Q", code, 32)
        struct.pack_into("<Q", code, segments + 56 + 40, 1 << 60)  # the second one's p_memsz
        (self.folder / "module.co").write_bytes(code)
        result = self.execute(harness.program("tests/softgpu/memory.cpp"), "load_module",
                              status=None)
        self.assertIn("cannot load a code object: segment 1 has an impossible size", result.stderr)
        self.assertEqual(result.stdout, "refused\nok\n")


class Command(harness.Test):
    def test_bad_settings_are_named(self):
        for option, value, text in (("--gpus", 9, "--gpus"), ("--arch", "gfx1100", "'gfx1100'"),
                                    ("--arch", "gfx90a:xnack", "with features as in"),
                                    ("--memory", "1K", "64M"), ("--dump-code", "/absent", "absent")):
            with self.subTest(option=option):
                result = harness.run([*harness.softgpu(option, value), "true"], status=2)
                self.assertIn(text, result.stderr)
        result = harness.run([*harness.softgpu(), "true"], env={"HRR_SOFTGPU_PACK": "x"}, status=2)
        self.assertIn("HRR_SOFTGPU_PACK", result.stderr)

    def test_the_library_names_a_bad_setting_too(self):
        program = harness.program("tests/softgpu/memory.cpp")
        result = harness.run([*harness.softgpu(), "env", "HRR_SOFTGPU_GPUS=0",
                              *program.command("describe")], status=70)
        self.assertIn("hrr-softgpu: error: HRR_SOFTGPU_GPUS", result.stderr)

    def test_exit_status(self):
        harness.run([*harness.softgpu(), "sh", "-c", "exit 7"], status=7)
        harness.run([*harness.softgpu(), self.folder / "absent"], status=127)
        self.assertIn("no program", harness.run(harness.softgpu(), status=2).stderr)

"""Devices, memory and modules as host code sees them, and the command's options."""

import sys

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

    def test_small_allocations_share_a_block(self):
        self.assertEqual(self.host("spacing"), ["4096"])

    def test_a_large_bar_shows_device_memory_to_the_cpu(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.assertEqual(self.host("readable", "fresh", sdk=sdk, gpu=["--large-bar"]), [])

    def test_sixty_four_gpus_with_xgmi(self):
        self.assertEqual(self.host("links", gpu=("--gpus", 64)), ["64 GPUs"])

    def test_virtual_memory(self):
        for sdk in self.each_sdk(since=(6,)):
            with self.subTest(sdk=sdk.name):
                self.assertEqual(self.host("virtual_memory", sdk=sdk), ["honoured"])

    def test_gfx942_has_no_images(self):
        self.assertEqual(self.host("no_arrays", sdk=harness.sdk("7.2.4"), arch="gfx942"), [])


class Driver(HostTest):
    def test_each_runtime_brings_its_own_rocr(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                own = sdk.library.with_name("libhsa-runtime64.so.1").resolve()
                self.assertEqual(self.host("loaded_rocr", sdk=sdk), [str(own)])

    def test_a_forked_child_can_exit(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.assertEqual(self.host("fork_and_exit", sdk=sdk), [])

    def test_its_files_exist_inside_alone(self):
        nodes = "/sys/class/kfd/kfd/topology/nodes"
        script = (f"import os; print(sorted(os.listdir('{nodes}/')), os.access('/dev/kfd', os.W_OK),"
                  f" os.access('{nodes}/3', os.F_OK), open('{nodes}/2/name').read(), end='')")
        result = harness.run([*harness.softgpu("--gpus", 2), sys.executable, "-c", script])
        self.assertEqual(result.stdout, "['0', '1', '2'] True False gfx90a\n")

    def test_hsa_xnack_sets_the_mode(self):
        result = self.execute(harness.program("tests/softgpu/memory.cpp"), "describe",
                              env={"HSA_XNACK": 1})
        self.assertIn("gfx90a:sramecc+:xnack+", result.stdout)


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


class Command(harness.Test):
    def test_bad_settings_are_named(self):
        for option, value, text in (("--gpus", 65, "--gpus"), ("--arch", "gfx803", "'gfx803'"),
                                    ("--arch", "gfx90a:xnack", "with features as in"),
                                    ("--memory", "1K", "64M"), ("--dump-code", "/absent", "absent")):
            with self.subTest(option=option):
                result = harness.run([*harness.softgpu(option, value), "true"], status=2)
                self.assertIn(text, result.stderr)
        result = harness.run([*harness.softgpu(), "true"], env={"HRR_SOFTGPU_INLINE": "x"}, status=2)
        self.assertIn("HRR_SOFTGPU_INLINE", result.stderr)

    def test_the_library_names_a_bad_setting_too(self):
        program = harness.program("tests/softgpu/memory.cpp")
        result = harness.run([*harness.softgpu(), "env", "HRR_SOFTGPU_GPUS=0",
                              *program.command("describe")], status=70)
        self.assertIn("hrr-softgpu: error: HRR_SOFTGPU_GPUS", result.stderr)

    def test_exit_status(self):
        harness.run([*harness.softgpu(), "sh", "-c", "exit 7"], status=7)
        harness.run([*harness.softgpu(), self.folder / "absent"], status=127)
        self.assertIn("no program", harness.run(harness.softgpu(), status=2).stderr)

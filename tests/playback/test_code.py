"""Kernels resolve by code object, name and device, in every form of launch."""

import harness

LAUNCHES = "tests/playback/programs/launches.hip"


def module(sdk=None, *flags, **options):
    return harness.code_object("tests/playback/programs/module.hip", sdk, flags=flags, **options)


class Launches(harness.Test):
    def check(self, mode, *modules, launches, gpu=(), since=(), flags=()):
        for sdk in self.each_sdk(since):
            with self.subTest(sdk=sdk.name):
                files = [module(sdk, *module_flags) for module_flags in modules]
                archive = self.record(harness.program(LAUNCHES, sdk, flags=flags), mode, *files,
                                      gpu=gpu)
                replay = self.replay(archive, sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual((replay["launches"], replay["caveats"]), (launches, []))

    def test_legacy_launch_keeps_its_arguments(self):
        self.check("legacy", launches=1)

    def test_extended_launch_counts_work_items_and_records_its_events(self):
        self.check("extended", (), launches=1)

    def test_modules_that_export_one_name_stay_apart(self):
        self.check("one-name", (), ["-DAMOUNT=100"], launches=6)

    def test_global_of_a_module(self):
        self.check("module-global", ["-DWITH_GLOBAL"], launches=1)

    def test_each_device_has_its_own_globals(self):
        self.check("two-devices", launches=2, gpu=("--gpus", 2))

    def test_one_kernel_by_its_stub_and_by_its_function(self):
        self.check("by-symbol", launches=2, since=(6,))

    def test_per_thread_default_stream(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                program = harness.case("saxpy", sdk, flags=["-fgpu-default-stream=per-thread"])
                replay = self.replay(self.record(program), sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["apis"]["hipMemcpy_spt"], {"replayed": 3})


class Replacement(harness.Test):
    def setUp(self):
        self.archive = self.record(harness.program(LAUNCHES), "extended", module())

    def assert_error(self, request, message):
        result = self.replay(self.archive, "--verbose", "--replace-kernel", request).result
        self.assertEqual((result.status, result.stdout), (2, ""), result)
        self.assertIn(message, result.stderr)
        self.assertNotIn("call 0", result.stderr)

    def test_results_are_checked_as_usual(self):
        for code, verdict in ((module(), "reproduced"), (module(bare=True), "reproduced"),
                              (module(None, "-DAMOUNT=100"), "diverged")):
            self.assert_verdict(self.replay(self.archive, "--replace-kernel", f"add={code}"), verdict)

    def test_a_replacement_may_have_another_name(self):
        code = module(None, "-Dadd=add_tuned", "-DAMOUNT=100")
        replay = self.replay(self.archive, "--replace-kernel", f"add={code}")
        self.assert_verdict(replay, "diverged")
        self.assertIn(", as add_tuned", replay["notes"][0]["text"])
        code = harness.code_object("tests/cases/saxpy.hip", flags=["-Dsaxpy=axpy", "-DWRONG"])
        replay = self.replay(self.record(harness.case("saxpy")), "--replace-kernel", f"saxpy={code}")
        self.assert_verdict(replay, "diverged")

    def test_a_replacement_shares_the_globals_that_the_program_set(self):
        archive = self.record(harness.program(LAUNCHES), "module-global", module(None, "-DWITH_GLOBAL"))
        for flags, verdict in (((), "reproduced"), (("-DAMOUNT=100",), "diverged")):
            code = module(None, "-DWITH_GLOBAL", *flags)
            self.assert_verdict(self.replay(archive, "--replace-kernel", f"add={code}"), verdict)

    def test_mistakes_are_errors_before_the_first_call(self):
        self.assert_error("add", "takes NAME=FILE")
        self.assert_error(f"sub={module()}", "no kernel called 'sub'")
        self.assert_error("add=missing.co", "missing.co")
        self.assert_error(f"add={harness.code_object('tests/cases/saxpy.hip')}", "has no kernel add")
        self.assert_error(f"add={module(None, '-DOTHER_ARGUMENTS')}", "argument 1 of add differs")
        self.assert_error(f"add={module(arch='gfx906')}", "no code for gfx90a")

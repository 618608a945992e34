"""Replay on another runtime, or on other GPUs."""

import harness

GRAPH_LISTS = "tests/playback/programs/graph_lists.cpp"
LAUNCHES = "tests/playback/programs/launches.hip"


class Releases(harness.Test):
    def test_structs_and_enumerators_bind_by_name(self):
        old, new = harness.sdk("5.2.3"), harness.sdk("7.2.4")
        for recorded, replayed in ((old, new), (new, old)):
            with self.subTest(recorded=recorded.name):
                archive = self.record(harness.program("tests/playback/programs/layouts.cpp", recorded))
                replay = self.replay(archive, sdk=replayed)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["checks"]["bytes"], 64 * 4 * 3)
                self.assertIn("tests that runtime only", replay["caveats"][0])

    def test_what_an_older_release_cannot_express_is_refused(self):
        program = harness.program("tests/playback/programs/layouts.cpp", harness.sdk("7.2.4"))
        replay = self.replay(self.record(program, "new"), "--continue-on-error",
                             sdk=harness.sdk("5.2.3"))
        self.assert_verdict(replay, "refused")
        field, enumerator = (each["reason"] for each in replay["refused"])
        self.assertIn("has no field maxSize", field)
        self.assertIn("has no hipDeviceAttributeNumberOfXccs", enumerator)
        self.assertEqual(replay["apis"]["hipMemPoolCreate"], {"replayed": 1, "refused": 1})

    def test_listed_nodes_keep_their_partners(self):
        old, new = harness.sdk("5.2.3"), harness.sdk("7.2.4")
        for recorded, replayed in ((old, new), (new, old)):
            for mode in ("dead_graphs", "dead_parents", "dead_child_nodes", "repeated_node",
                         "short_list"):
                with self.subTest(recorded=recorded.name, mode=mode):
                    archive = self.record(harness.program(GRAPH_LISTS, recorded), mode)
                    self.assert_verdict(self.replay(archive, sdk=replayed), "reproduced")

    def test_a_graph_is_destroyed_only_once_its_launch_is_over(self):
        """The program itself crashes on HIP 6.4, more often than not."""
        archive = self.record(harness.program("tests/playback/programs/short_lived_graphs.cpp",
                                              harness.sdk("5.2.3")))
        for sdk in self.each_sdk(since=(6,)):
            with self.subTest(sdk=sdk.name):
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_old_kernels_run_on_each_later_runtime(self):
        archive = self.record(harness.case("graph_update"))
        for sdk in self.each_sdk(since=(5, 3)):
            with self.subTest(sdk=sdk.name):
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_a_missing_function_is_said_before_the_first_call(self):
        archive = self.record(harness.program(LAUNCHES, harness.sdk("7.2.4")), "by-symbol")
        replay = self.replay(archive, sdk=harness.sdk("5.2.3"))
        self.assert_verdict(replay, "refused")
        self.assertEqual((replay["calls"], replay["refused"][0]["api"]), (0, "hipGetFuncBySymbol"))
        self.assertIn("replay on HIP 7.2", replay["refused"][0]["reason"])

    def test_code_that_is_too_new_for_the_runtime_is_refused(self):
        replay = self.replay(harness.ROOT / "tests/archive/frozen/format-1-hip-7.2.4.hrr",
                             sdk=harness.sdk("5.2.3"))
        self.assert_verdict(replay, "refused")
        self.assertIn("cannot load the recorded code", replay["refused"][0]["reason"])

    def test_code_that_is_too_new_is_refused_in_a_graph_too(self):
        archive = self.record(harness.case("graph_update", harness.sdk("7.2.4")))
        replay = self.replay(archive, sdk=harness.sdk("5.2.3"))
        self.assert_verdict(replay, "refused")
        self.assertIn("cannot load the recorded code", replay["refused"][0]["reason"])

    def test_a_library_that_is_no_runtime(self):
        archive = self.record(harness.case("saxpy"))
        for library, message in (("libm.so.6", "is not a HIP runtime"), ("./none.so", "cannot load")):
            result = self.replay(archive, "--runtime", library).result
            self.assertEqual(result.status, 2)
            self.assertIn(message, result.stderr)


class Devices(harness.Test):
    def assert_refused_at_once(self, replay, reason):
        self.assert_verdict(replay, "refused")
        self.assertEqual(replay["calls"], 0)
        self.assertIn(reason, replay["refused"][0]["reason"])

    def test_too_few_gpus(self):
        archive = self.record(harness.program(LAUNCHES), "two-devices", gpu=("--gpus", 2))
        self.assert_refused_at_once(self.replay(archive, env={"HRR_SOFTGPU_GPUS": 1}),
                                    "used 2 GPUs, and the runtime finds 1")

    def test_gpus_that_were_only_asked_about_are_not_needed(self):
        archive = self.record(harness.program(LAUNCHES), "asks-about-all", gpu=("--gpus", 3))
        self.assert_verdict(self.replay(archive, env={"HRR_SOFTGPU_GPUS": 1}), "reproduced")

    def test_another_architecture(self):
        sdk = harness.sdk("7.2.4")
        archive = self.record(harness.case("saxpy", sdk))
        self.assert_refused_at_once(self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_ARCH": "gfx942"}),
                                    "the recorded code is for gfx90a, and GPU 0 is a gfx942")

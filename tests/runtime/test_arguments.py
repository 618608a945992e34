"""What a call's record holds."""

import json

from recorded import CaptureTest, is_unreadable, kernels, program


class Arguments(CaptureTest):
    def test_arguments_and_outputs_are_followed(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.check_deep(sdk, self.read(self.record(program("arguments", sdk), "deep")))

    def check_deep(self, sdk, process):
        self.assertEqual(process.note("runtime")["release"], sdk.name)
        name = self.recording.stdout.splitlines()[0]
        self.assertEqual(process.one("hipDeviceGetName")["args"]["name"], name)
        self.assertEqual(process.note("device")["name"], name)

        memory = process.one("hipMalloc")["args"]["ptr"]
        first = process.one("hipGraphAddEmptyNode")["args"]["pGraphNode"]
        fill = process.one("hipGraphAddMemsetNode")
        self.assertEqual(fill["args"]["pDependencies"], [first])
        self.assertEqual(fill["args"]["pMemsetParams"], {
            "dst": memory, "elementSize": 4, "height": 1, "pitch": 0, "value": 77, "width": 64})

        counting, listing = process.named("hipGraphGetNodes")
        self.assertIsNone(counting["args"]["nodes"])
        self.assertEqual((listing["args_on_entry"]["numNodes"], listing["args"]["numNodes"]), (8, 2))
        self.assertCountEqual(listing["args"]["nodes"], [first, fill["args"]["pGraphNode"]])

        self.assertEqual(list(process.one("hipPointerGetAttribute")["args"]["data"].values()), [0])
        copy = process.one("hipDrvMemcpy3D")["args"]["pCopy"]
        self.assertEqual(
            [copy[key] for key in ("srcMemoryType", "dstMemoryType", "dstDevice", "Height", "Depth")],
            ["hipMemoryTypeHost", "hipMemoryTypeDevice", memory, 4, 2])

        for earlier, later in zip(process.calls, process.calls[1:]):
            self.assertLessEqual(earlier["entry_ns"] + earlier["duration_ns"], later["entry_ns"])

    def test_repeated_launches_keep_their_values(self):
        launches = self.read(self.record(program("repeated"))).named("hipLaunchKernel")
        values = [json.dumps(launch["args"]) for launch in launches]
        self.assertEqual((len(set(values)), values), (11, values[:11] * 9))
        self.assertEqual([bool(launch["before"]) for launch in launches], [False] * 88 + [True] * 11)

    def test_each_change_in_a_large_region_is_found(self):
        archive = self.record(program("large_region"))
        self.assert_verdict(self.replay(archive), "reproduced")

    def test_bad_pointers_are_recorded_as_unreadable(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("arguments", sdk), "bad_pointers"))
                self.assertEqual(
                    [[name for name, value in call["args"].items() if is_unreadable(value)]
                     for call in process.calls],
                    [["kname"], ["image"], ["fname"], ["cuMask"], ["pDependencies", "pMemsetParams"],
                     ["args"]])
                self.assertNotIn("hipSuccess", [call["result"] for call in process.calls])
                self.assertEqual(process.notes("unreplayable"), [])

    def test_null_and_malformed_arguments(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                calls = self.read(self.record(program("arguments", sdk), "odd_pointers")).calls
                names = ("kname", "image", "fname", "symbol", "numNodes", "extra", "extra", "extra")
                values = [call["args"][name] for call, name in zip(calls, names, strict=True)]
                self.assertEqual(["bad" if is_unreadable(value) else value for value in values],
                                 [None, None, None, None, "bad", "bad", "bad", ""])

    def test_inputs_of_the_linker(self):
        for sdk in self.each_sdk(since=(6, 4)):
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("arguments", sdk), "link_inputs",
                                                kernels(bare=True)))
                null, cut_off, missing, elf = [call["args"] for call in process.calls]
                self.assertIsNone(null["data"])
                self.assertTrue(is_unreadable(cut_off["data"]) and is_unreadable(missing["path"]))
                (code,) = process.code(elf["path"])
                self.assertEqual((code[:4], b"clang version" in code), (b"\x7fELF", False))

    def test_machine_without_a_device(self):
        hidden = {"HIP_VISIBLE_DEVICES": "-1"}
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                arguments = program("arguments", sdk)
                process = self.read(self.record(arguments, "no_device", env=hidden))
                self.assertEqual(self.recording.stdout,
                                 self.execute(arguments, "no_device", env=hidden).stdout)
                self.assertEqual((process.one("hipGetDeviceCount")["result"], process.notes("device")),
                                 ("hipErrorNoDevice", []))

    def test_one_bad_page_makes_a_long_list_unreadable(self):
        whole, *spoiled = [call["args"]["pDependencies"] for call in
                           self.read(self.record(program("arguments"), "long_lists")).calls]
        self.assertEqual((len(whole), list(map(is_unreadable, spoiled))), (16383, [True] * 3))

    def test_last_error_is_as_without_capture(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                arguments = program("arguments", sdk)
                self.record(arguments, "last_error")
                self.assertEqual(self.recording.stdout, self.execute(arguments, "last_error").stdout)
                self.assertRegex(self.recording.stdout, "^101 101 0\n")

    def test_errno_is_kept(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("arguments", sdk), "error_number"))
                self.assertEqual((self.recording.stdout, len(process.calls)), ("ok\n", 3))

    def test_runtime_starts_no_earlier_than_without_capture(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(program("arguments", sdk), "late_environment",
                                      gpu=("--gpus", 2))
                self.assertEqual(len(self.read(archive).notes("device")), 1)

    def test_only_unreplayable_calls_that_succeed_are_listed(self):
        archive = self.record(program("arguments"), "callbacks")
        reason = "it runs a function of the recorded program"
        self.assertEqual(json.loads((archive / "manifest.json").read_text())["unreplayable_apis"],
                         {"hipStreamAddCallback": [reason]})
        self.assertRegex(self.recording.stderr, rf"\A[^\n]*hipStreamAddCallback.*{reason}\n\Z")
        self.assertEqual(len(self.read(archive).named("hipStreamAddCallback")), 3)

    def test_log_level_silences_warnings(self):
        self.record(program("arguments"), "callbacks", env={"HRR_LOG": "error"})
        self.assertEqual((self.recording.stdout, self.recording.stderr), ("ok\n", ""))

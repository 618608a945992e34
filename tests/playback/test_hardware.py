"""What users' machines have, and the replaying one may lack."""

import os

import harness

SOURCE = "tests/playback/programs/hardware.hip"
XNACK = {"HSA_XNACK": 1}


class Hardware(harness.Test):
    def ends(self):
        sdks = self.each_sdk()
        return dict.fromkeys((sdks[0], sdks[-1]))

    def test_other_gpus_stand_in(self):
        for sdk in self.ends():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.program(SOURCE, sdk), "last_gpu", gpu=("--gpus", 4))
                for gpus, options, note in ((1, (), "GPU 0 stands in for GPU 3"),
                                            (3, ("--devices", 1), "GPU 1 stands in for GPU 3")):
                    replay = self.replay(archive, *options, sdk=sdk, env={"HRR_SOFTGPU_GPUS": gpus})
                    self.assert_verdict(replay, "reproduced")
                    self.assertEqual([found["text"] for found in replay["notes"]], [note])
        for choice, text in (("4", "from 0 to 3"), ("1,1", "lists 1 twice"), ("0,", "--devices")):
            result = self.replay(archive, "--devices", choice, sdk=sdk).result
            self.assertEqual(result.status, 2)
            self.assertIn(text, result.stderr)

    def test_results_are_checked_despite_a_large_bar(self):
        for sdk in self.ends():
            with self.subTest(sdk=sdk.name):
                program = harness.program(SOURCE, sdk)
                archive = self.record(program, "direct_read", gpu=["--large-bar"])
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")
                self.record(program, "direct_read", gpu=["--large-bar"],
                            env={"ROC_ENABLE_LARGE_BAR": 1})
                self.assertIn("told of a large BAR", self.recording.stderr)
        wrong = harness.code_object(SOURCE, sdk, flags=["-DWRONG"])
        self.assert_verdict(self.replay(archive, "--replace-kernel", f"twice={wrong}", sdk=sdk),
                            "diverged")

    def test_memory_from_malloc_under_xnack(self):
        for mode in ("pageable_argument", "pageable_behind_pointer"):
            with self.subTest(mode=mode):
                replay = self.replay(self.record(harness.program(SOURCE), mode, env=XNACK))
                self.assert_verdict(replay, "inconclusive")
                self.assertIn("memory from malloc", replay.result.stdout)

    def test_a_gpu_that_differs(self):
        archive = self.record(harness.program(SOURCE), "direct_read")
        replay = self.replay(archive, env=XNACK | {"HRR_SOFTGPU_COMPUTE_UNITS": 8})
        self.assertEqual(replay["caveats"], [
            "recorded with xnack off: HSA_XNACK=0 would match that",
            "recorded on 4 compute units, and replayed on 8: if results differ, try a GPU of the "
            "recorded size, or --softgpu"])

    def test_a_refusal_names_the_setting_that_helps(self):
        archive = self.record(harness.program(SOURCE, arch="gfx90a:xnack-"), "direct_read")
        self.assertIn("set HSA_XNACK=0", self.replay(archive, env=XNACK)["refused"][0]["reason"])

    def test_insisting_on_hardware(self):
        archive = self.record(harness.program(SOURCE), "direct_read")
        self.assertIn("--gpu rules out", self.replay(archive, "--gpu").result.stderr)
        if os.path.exists("/dev/kfd") or os.path.exists("/dev/dxg"):
            self.skipTest("the rest needs a machine with no GPU")
        result = harness.run([harness.command("hrr-replay"), "--gpu", archive], status=2)
        self.assertIn("no /dev/kfd or /dev/dxg", result.stderr)

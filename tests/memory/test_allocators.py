"""Every kind of memory, at its recorded address and elsewhere, and the report of a mismatch."""

import scenarios
from scenarios import DELAY

SCENARIOS = ("plain", "kinds", "pools", "virtual_memory", "graph_memory", "limits", "churn",
             "halves", "structs", "globals", "peers", "while_capturing", "reset")


class Allocators(scenarios.Test):
    source = "allocators.hip"

    def test_every_kind_reproduces(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), *SCENARIOS, gpu=("--gpus", 2))
                for replay in self.replays(archive, sdk):
                    self.assert_verdict(replay, "reproduced")
                    self.assertEqual((replay["caveats"], replay["notes"]), ([], []))

    def test_only_placement_finds_a_disguised_pointer(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "masked")
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")
                self.assert_verdict(self.replay(archive, "--no-placement", sdk=sdk), "faulted")

    def test_placing_memory_does_not_wait_for_a_spinning_kernel(self):
        for sdk in self.each_sdk(since=(6,)):
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "while_spinning", "while_legacy_spins")
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_fill_comes_before_the_program_s_own_writes(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "unwritten", "plain",
                                      options=("--fill", "0x5a"), gpu=("--delay", DELAY))
                self.assert_verdict(next(self.replays(archive, sdk)), "reproduced")

    def test_a_pointer_into_no_allocation_matters_only_if_a_check_fails(self):
        replay = self.replay(self.record(self.program(), "kernel_made_pointer", "stray_in_struct",
                                         "below_hip"))
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["caveats"], [])
        self.assertIn("only device code knew", replay["notes"][0]["text"])

    def test_a_mismatch_says_where_it_lies(self):
        archive = self.record(self.program(), "plain")
        calls = {call["api"]: call["index"] for call in self.dump(archive)}
        replay = self.replay(archive, *self.swap("bump", "WRONG"))
        self.assert_verdict(replay, "diverged")
        expected = {"index": calls["hipMemcpyAsync"], "allocation_index": calls["hipMalloc"],
                    "first_byte": 20, "offset": 256 + 20, "expected": "0x06", "actual": "0x07",
                    "differing": 1, "launches": f"call {calls['hipLaunchKernel']} (bump)"}
        self.assertEqual({key: replay["mismatches"][0][key] for key in expected}, expected)

    def test_comparison_is_exact_unless_a_tolerance_is_given(self):
        archive = self.record(self.program(), "rounding")
        wrong = self.swap("third", "WRONG")
        self.assert_verdict(self.replay(archive, *wrong), "diverged")
        self.assert_verdict(self.replay(archive, *wrong, "--tolerance", "f32:1e-6:0"), "diverged")
        unknown = self.replay(archive, "--tolerance", "f8:0:0").result
        self.assertEqual(unknown.status, 2)
        self.assertIn("f8", unknown.stderr)
        replay = self.replay(archive, *wrong, "--tolerance", "f32:0:1e-4")
        self.assert_verdict(replay, "reproduced")
        self.assertTrue(any("64 values differed" in text for text in replay["caveats"]), replay)
        [*_, last] = [call["index"] for call in self.dump(archive) if call["api"] == "hipMemcpy"]
        stopped = self.replay(archive, *wrong, "--tolerance", "f32:0:1e-4", "--stop-at", last)
        self.assertIn("64 values differed", "".join(stopped["caveats"]))

"""The programs of tests/cases that are about data."""

import harness
import scenarios

# Each with its number of checks.
CASES = {"saxpy": 1, "struct_pointer": 1, "pointer_table": 2, "mapped_host": 1, "managed": 2,
         "no_hidden_sync": 1, "graph_update": 3, "device_global": 1, "pitched": 1}
ASYNCHRONOUS = ("managed", "no_hidden_sync", "graph_update")


class Cases(scenarios.Test):
    def test_with_placement_and_without(self):
        for sdk in self.each_sdk():
            for name, checks in CASES.items():
                with self.subTest(sdk=sdk.name, case=name):
                    for replay in self.replays(self.record(harness.case(name, sdk)), sdk):
                        self.assert_verdict(replay, "reproduced")
                        self.assertEqual(replay["checks"]["passed"], checks)
                        self.assertEqual(replay["notes"], [])
                        self.assertEqual(replay["caveats"], [], replay)

    def test_recorded_with_delayed_queues(self):
        for sdk in self.each_sdk():
            for name in ASYNCHRONOUS:
                with self.subTest(sdk=sdk.name, case=name):
                    archive = self.record(harness.case(name, sdk), gpu=("--delay", scenarios.DELAY))
                    self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_a_wrong_result_in_managed_memory_diverges(self):
        wrong = harness.code_object("tests/cases/managed.hip", flags=["-DWRONG"])
        replay = self.replay(self.record(harness.case("managed")),
                             "--replace-kernel", f"triple={wrong}")
        self.assert_verdict(replay, "diverged")
        first = replay["mismatches"][0]
        self.assertEqual((first["offset"], first["expected"], first["actual"]), (20, "0x0f", "0x10"))

    def test_the_gaps_between_rows_are_not_stored(self):
        archive = self.record(harness.case("pitched"))
        [(_, upload)] = self.attachments(archive, "upload")
        self.assertEqual(bytes.fromhex(upload["data"]["hex"]),
                         b"".join(bytes([ord("a") + row]) * 100 for row in range(16)))
        for file in filter(lambda path: path.is_file(), archive.rglob("*")):
            self.assertNotIn(b"GAP-MARKER", file.read_bytes())

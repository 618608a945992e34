"""Memory comes back at its recorded address, from the runtime's real allocators."""

import harness
import scenarios


class Addresses(scenarios.Test):
    source = "addresses.hip"

    def assert_exact(self, replay):
        """Any allocation that moved would be a note."""
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["notes"], [], replay)

    def test_every_kind_on_two_gpus(self):
        sdks = self.each_sdk()
        for sdk, other in zip(sdks, [*sdks[1:], sdks[-1]]):
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "harmless_overrun", "fill_past_end",
                                      "churn", gpu=("--gpus", 2))
                for runtime in dict.fromkeys((sdk, other)):
                    self.assert_exact(self.replay(archive, sdk=runtime))

    def test_a_global(self):
        for sdk in self.each_sdk(since=(5, 7)):
            with self.subTest(sdk=sdk.name):
                self.assert_exact(self.replay(self.record(self.program(sdk), "global"), sdk=sdk))

    def test_an_address_that_is_taken(self):
        archive = self.record(self.program(), "print_address")
        taken = {"LD_PRELOAD": harness.shared_library("tests/memory/programs/squatter.c"),
                 "SQUAT": self.recording.stdout.split()[0]}
        self.assert_exact(self.replay(archive, env=taken | {"SQUAT_ONCE": 1}))
        replay = self.replay(archive, env=taken)
        self.assert_verdict(replay, "reproduced")
        self.assertIn("not be put at the recorded address", replay["notes"][0]["text"])

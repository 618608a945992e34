"""The programs of tests/cases that are about data."""

import harness

CASES = ("saxpy", "struct_pointer", "pointer_table", "mapped_host", "managed", "no_hidden_sync",
         "graph_update", "device_global", "pitched")
DELAY = 3000


class Cases(harness.Test):
    def check(self, gpu=(), env=None):
        for sdk in self.each_sdk():
            for name in CASES:
                with self.subTest(sdk=sdk.name, case=name):
                    archive = self.record(harness.case(name, sdk), gpu=gpu)
                    for options in [(), ("--no-placement",)][sdk.version < (6,):]:
                        replay = self.replay(archive, *options, sdk=sdk, env=env)
                        self.assert_verdict(replay, "reproduced")
                        self.assertEqual(replay["notes"], [], replay)

    def test_with_placement_and_without(self):
        self.check(env={"HRR_SOFTGPU_DELAY": DELAY})

    def test_recorded_with_delayed_queues(self):
        self.check(gpu=("--delay", DELAY))

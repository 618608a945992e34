"""A graph never runs short of a node, and --stub-callbacks keeps the node in its place."""

import harness

CALLBACKS = "tests/playback/programs/callbacks.hip"


class Callbacks(harness.Test):
    def check(self, mode, function, since=()):
        for sdk in self.each_sdk(since):
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.program(CALLBACKS, sdk), mode)
                refused = self.replay(archive, sdk=sdk)
                self.assert_verdict(refused, "refused")
                self.assertEqual([each["api"] for each in refused["refused"]], [function])

                continued = self.replay(archive, "--continue-on-error", sdk=sdk)
                reasons = {each["api"]: each["reason"] for each in continued["refused"]}
                self.assertIn(f"incomplete, since {function}", reasons["hipGraphInstantiate"])
                self.assertEqual(continued["apis"]["hipGraphLaunch"], {"refused": 1})

                stubbed = self.replay(archive, "--stub-callbacks", sdk=sdk)
                self.assert_verdict(stubbed, "reproduced")
                self.assertIn(function, stubbed["caveats"][0])
                if mode == "host-node" and sdk.version >= (5, 3):
                    self.assertEqual(stubbed["apis"]["hipUserObjectCreate"], {"stubbed": 1})

    def test_host_node_and_user_object(self):
        self.check("host-node", "hipGraphAddHostNode")

    def test_the_mark_passes_to_clones_and_parents(self):
        self.check("nested-clone", "hipGraphAddHostNode")

    def test_host_function_in_a_capture(self):
        self.check("captured", "hipLaunchHostFunc", since=(5, 3))

"""The options reach single nodes of a graph."""

import shutil

import harness
from debugging import SOURCE, DebugTest, lines, wrong


class Graphs(DebugTest):
    def test_an_overrun_in_an_updated_node_is_named_and_isolated(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                archive = self.workload("updated_graph", sdk=sdk)
                second = self.launches(archive)[1]
                self.assert_has(self.fault(archive, "--check-memory", sdk=sdk), index=second,
                                node=40, kernel="add", allocation_size=4000)
                small = self.isolate(archive, f"{second}:40", sdk=sdk)
                self.assert_has(self.fault(small, "--check-memory", sdk=sdk), kernel="add",
                                work_item="(232, 0, 0)")
                before = self.isolate(archive, f"{second}:39", sdk=sdk)
                self.assert_verdict(self.replay(before, "--check-memory", sdk=sdk), "reproduced")

    def test_a_fault_leads_to_its_node(self):
        archive = self.workload("faulting_graph", status=None)
        [launch] = self.calls(archive, "hipGraphLaunch")
        fault = self.fault(archive)
        self.assert_has(fault, index=launch)
        self.assertIn("--sync-after-launch finds its node", fault["text"])
        self.assert_has(self.fault(archive, "--sync-after-launch"), index=launch, node=2)

    def test_every_kind_of_node_keeps_its_effect(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                archive = self.workload("captured_graph", "built_graph", "narrow_graph", sdk=sdk)
                replay = self.replay(archive, "--trace-kernels", "--timing", sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual(replay["caveats"], [])
                first, second, *_ = self.calls(archive, "hipGraphLaunch")
                self.assertEqual([line.split(" grid")[0] for line in lines(replay)][:4],
                                 [f"call {index}, node {node}" for index in (first, second)
                                  for node in ("3: add", "4: twice")])
                self.assertEqual({row["kernel"]: row["count"] for row in replay["timing"]},
                                 {"add": 2, "twice": 3})

    def test_the_options_do_not_spoil_a_capture(self):
        for sdk in self.oldest_and_newest():
            with self.subTest(sdk=sdk.name):
                replay = self.replay(self.workload("beside_capture", sdk=sdk), "--hash-launches",
                                     "--repeat", 2, "--timing", "--sync-after-event", sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual([line.split()[-6] for line in lines(replay)], ["add", "add", "twice"])

    def test_hashes_and_replacements(self):
        archive = self.workload("captured_graph")
        right = lines(self.replay(archive, "--hash-launches"))
        replay = self.replay(archive, "--hash-launches", *wrong("twice"))
        self.assert_verdict(replay, "diverged")
        self.assertEqual([a == b for a, b in zip(right, lines(replay))][:2], [True, False])

    def test_symbols_boxes_and_a_kernel_of_a_module(self):
        sdk = harness.sdk("7.2.4")
        shutil.copy(harness.code_object(SOURCE), self.folder / "module.co")
        archive = self.workload("relay_graph", sdk=sdk)
        replay = self.replay(archive, "--hash-launches", sdk=sdk)
        self.assert_verdict(replay, "reproduced")
        self.assertRegex(lines(replay)[0], "node 5: twice changed 16 bytes")

    def test_a_graph_that_allocates_runs_whole_and_says_so(self):
        sdk = harness.sdk("7.2.4")
        archive = self.workload("allocating_graph", sdk=sdk)
        replay = self.replay(archive, "--check-memory", sdk=sdk)
        self.assert_verdict(replay, "reproduced")
        self.assertIn("the graph ran whole", str(replay["caveats"]))
        [launch] = self.calls(archive, "hipGraphLaunch")
        result = self.replay(archive, "--isolate", f"{launch}:2", "-o", self.new_path(), sdk=sdk).result
        self.assertEqual(result.status, 2)
        self.assertIn("cannot isolate a node of this graph", result.stderr)

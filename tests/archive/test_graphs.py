"""The nodes that dump lists, run on the host, must give what the runtime's launch gave."""

import struct

import harness
from archive.tool import tool

LAUNCHES = {"built": 3, "captured": 3, "updated": 2, "cloned": 2, "nested": 2}


def arguments_of(node):
    args = node["args"]
    words = args["args"] if "args" in args else args["pNodeParams"]["kernelParams"]
    return [int.from_bytes(bytes.fromhex(word), "little") for word in words]


def run_on_host(nodes):
    slots = [0] * 4
    for node in nodes:
        if node["enabled"]:
            _, source, target, amount = arguments_of(node)
            slots[target] = (slots[target] * 31 + slots[source] + amount) % 2**32
    return slots


class Nodes(harness.Test):
    def launches(self, mode, sdk=None):
        archive = self.record(harness.program("tests/archive/graphs.hip", sdk), mode)
        calls = self.dump(archive, "--nodes", "--payloads")
        results = [list(struct.unpack("<4I", bytes.fromhex(box["data"]["hex"])))
                   for call in calls for box in call["after"].get("download", [])]
        return list(zip([call for call in calls if "nodes" in call], results, strict=True))

    def check(self, mode, count, sdk):
        launches = self.launches(mode, sdk)
        self.assertEqual(len(launches), count)
        for launch, result in launches:
            self.assertIsNone(launch["nodes_doubt"])
            self.assertEqual({node["kernel"]["name"] for node in launch["nodes"]}, {"step"})
            self.assertEqual(run_on_host(launch["nodes"]), result)

    def test_every_way_to_make_a_graph(self):
        for sdk in self.each_sdk():
            for mode, count in LAUNCHES.items():
                with self.subTest(sdk=sdk.name, mode=mode):
                    self.check(mode, count, sdk)

    def test_a_disabled_node(self):
        for sdk in self.each_sdk(since=(6,)):
            with self.subTest(sdk=sdk.name):
                self.check("disabled", 2, sdk)

    def test_a_capture_that_the_program_adds_a_node_to(self):
        for sdk in self.each_sdk(since=(7,)):
            with self.subTest(sdk=sdk.name):
                self.check("steered", 1, sdk)

    def test_a_new_node_does_not_inherit_the_edges_of_a_destroyed_one(self):
        # HIP 5.2 itself keeps those edges.
        for sdk in self.each_sdk(since=(7,)):
            with self.subTest(sdk=sdk.name):
                self.check("reused", 1, sdk)

    def test_a_node_that_cannot_be_told_apart_leaves_a_doubt(self):
        [(launch, _)] = self.launches("ambiguous")
        self.assertIn("cannot tell apart", launch["nodes_doubt"])

    def test_a_failed_update_leaves_a_doubt(self):
        for sdk in self.each_sdk(since=(7,)):
            with self.subTest(sdk=sdk.name):
                [(launch, _)] = self.launches("half_updated", sdk)
                self.assertIn("perhaps half-way", launch["nodes_doubt"])

    def test_text_numbers_the_nodes_and_the_kernel_filter_reaches_them(self):
        archive = self.record(harness.case("graph_update"))
        lines = tool("dump", "--nodes", "--kernel", "scale", "--function", "hipGraphLaunch",
                     archive).stdout.splitlines()
        self.assertEqual(len(lines), 6)
        for launch, node, factor in zip(lines[0::2], lines[1::2], (2, 3, 4), strict=True):
            self.assertRegex(node, rf"^    {launch.split()[0]}:2 kernel, .*\[device3\+0, {factor}\]")

"""Graphs whose nodes the calls leave in doubt, from forged archives."""

import harness
from archive.forge import Process, handle, listed
from archive.tool import tool


class Doubts(harness.Test):
    """Each makes GRAPH with the empty nodes FIRST and SECOND, and launches it as EXEC."""

    GRAPH, OTHER, EXEC, STREAM, FIRST, SECOND, UNKNOWN = (handle(0x1000 * n) for n in range(1, 8))

    def setUp(self):
        self.process = Process()
        self.call = self.process.call
        self.create(self.GRAPH, self.FIRST, self.SECOND)

    def create(self, graph, *nodes):
        self.call("hipGraphCreate", {"pGraph": graph})
        for node in nodes:
            self.call("hipGraphAddEmptyNode", {"pGraphNode": node}, graph=graph)

    def instantiate(self, graph=GRAPH):
        self.call("hipGraphInstantiate", {"pGraphExec": self.EXEC}, graph=graph)

    def launch(self, status=0):
        self.call("hipGraphLaunch", graphExec=self.EXEC, stream=self.STREAM)
        return tool("dump", "--nodes", self.process.write(self.new_path()), status=status)

    def assert_doubt(self, words):
        self.assertRegex(self.launch().stdout, f"\n    these nodes may not be exact: .*{words}")

    def add_edge(self, first, second, graph=GRAPH):
        self.call("hipGraphAddDependencies", graph=graph, to=listed(second), **{"from": listed(first)})

    def add_child(self, graph, child):
        self.call("hipGraphAddChildGraphNode", {"pGraphNode": self.UNKNOWN}, graph=graph, childGraph=child)

    def capture(self, api, **inputs):
        self.call("hipStreamBeginCapture", stream=self.STREAM)
        self.call(api, **inputs)
        self.call("hipStreamEndCapture", {"pGraph": self.GRAPH}, stream=self.STREAM)

    def test_an_unknown_executable(self):
        self.assert_doubt("its making was not recorded")

    def test_a_circle(self):
        self.add_edge(self.FIRST, self.SECOND)
        self.add_edge(self.SECOND, self.FIRST)
        self.instantiate()
        self.assert_doubt("in a circle")

    def test_an_edge_to_an_unknown_node(self):
        self.add_edge(self.FIRST, self.UNKNOWN)
        self.instantiate()
        self.assert_doubt("cannot tell apart")

    def test_an_unknown_child(self):
        self.add_child(self.GRAPH, self.OTHER)
        self.instantiate()
        self.assert_doubt("holds a graph whose making")

    def test_a_node_set_as_another_kind(self):
        self.call("hipGraphEventRecordNodeSetEvent", node=self.FIRST, event=self.UNKNOWN)
        self.instantiate()
        self.assert_doubt("another kind")

    def test_updates_from_an_unknown_graph_and_from_another_shape(self):
        self.instantiate()
        self.call("hipGraphExecUpdate", hGraphExec=self.EXEC, hGraph=self.OTHER)
        self.assert_doubt("updated from a graph whose making")
        self.create(self.OTHER, self.FIRST, self.SECOND)
        self.add_edge(self.FIRST, self.SECOND, self.OTHER)
        self.call("hipGraphExecUpdate", hGraphExec=self.EXEC, hGraph=self.OTHER)
        self.assert_doubt("built in another way")

    def test_a_captured_node_that_no_call_revealed(self):
        self.capture("hipMemsetAsync", stream=self.STREAM)
        self.call("hipGraphDestroyNode", node=self.UNKNOWN)
        self.instantiate()
        self.assert_doubt("cannot tell apart")

    def test_a_captured_legacy_launch(self):
        self.call("hipConfigureCall", stream=self.STREAM)
        self.capture("hipLaunchByPtr")
        self.instantiate()
        self.assert_doubt("legacy launch")

    def test_a_captured_call_that_may_have_run_at_once(self):
        self.capture("hipGraphLaunch", graphExec=self.UNKNOWN, stream=self.STREAM)
        self.instantiate()
        self.assert_doubt("run at once")

    def test_a_capture_that_failed_to_end(self):
        self.capture("hipStreamEndCapture", out={"pGraph": handle(0)}, stream=self.STREAM,
                     status="hipErrorInvalidValue", after={"still_capturing": 1})
        self.instantiate()
        self.assert_doubt("to end its capture failed")

    def test_nesting_has_a_limit(self):
        inner = self.GRAPH
        for level in range(65):
            outer = handle(0x100000 + level)
            self.create(outer)
            self.add_child(outer, inner)
            inner = outer
        self.assertIn("graphs nest more than 64 deep", self.launch(status=2).stderr)

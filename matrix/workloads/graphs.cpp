// Graphs as wholes: their shape, their clones, and their executable forms.
#include "matrix/workloads/support/graph.h"

static void shape()
{
    Addition addition(2);
    Graph graph;
    hipGraphNode_t first = graph.add(addition);
    hipGraphNode_t second = graph.add(addition);
    hipGraphNode_t spare = graph.add(addition);
    hipGraphNode_t nodes[4] = {};
    hipGraphNode_t others[4] = {};
    hipGraphNodeType type;
    size_t count = 4;

    HIP(hipGraphAddEmptyNode(&graph.node, graph.graph, &first, 1));
    HIP(hipGraphAddDependencies(graph.graph, &graph.node, &second, 1));
    HIP(hipGraphAddDependencies(graph.graph, &second, &spare, 1));
    HIP(hipGraphRemoveDependencies(graph.graph, &second, &spare, 1));
    HIP(hipGraphDestroyNode(spare));
    EXPECT(HIP(hipGraphGetNodes(graph.graph, nodes, &count)) && count == 3);
    count = 2;
    EXPECT(HIP(hipGraphGetEdges(graph.graph, nodes, others, &count)) && count == 2);
    count = 1;
    EXPECT(HIP(hipGraphGetRootNodes(graph.graph, nodes, &count)) && nodes[0] == first);
    EXPECT(HIP(hipGraphNodeGetDependencies(graph.node, nodes, &count)) && nodes[0] == first);
    EXPECT(HIP(hipGraphNodeGetDependentNodes(graph.node, nodes, &count)) && nodes[0] == second);
    EXPECT(HIP(hipGraphNodeGetType(graph.node, &type)) && type == hipGraphNodeTypeEmpty);
    graph.run();
    EXPECT(addition.done(2));
#if SINCE(5, 7)
    HIP(hipGraphDebugDotPrint(graph.graph, "/dev/null", 0));
#endif
    HIP(hipGraphExecDestroy(graph.exec));
    HIP(hipGraphDestroy(graph.graph));
}

static void clone_and_update()
{
    Addition original(3);
    Addition changed(4);
    Graph graph;
    Graph clone;
    hipKernelNodeParams settings = changed.node();
    hipGraphExecUpdateResult result;
    hipGraphNode_t culprit = nullptr;

    graph.node = graph.add(original);
    graph.run();
    HIP(hipGraphClone(&clone.graph, graph.graph));
    HIP(hipGraphNodeFindInClone(&clone.node, graph.node, clone.graph));
    HIP(hipGraphKernelNodeSetParams(clone.node, &settings));
    HIP(hipGraphExecUpdate(graph.exec, clone.graph, &culprit, &result));
    graph.launch();
    EXPECT(result == hipGraphExecUpdateSuccess && original.done() && changed.done());
}

static void executables(hipStream_t stream)
{
    Addition addition(5);
    Graph graph;
    int launches = 0;

    graph.node = graph.add(addition);
    HIP(hipGraphInstantiateWithFlags(&graph.exec, graph.graph, 0));
    for (auto launch : LATER_FORMS(hipGraphLaunch)) {
        HIP(launch(graph.exec, stream));
        EXPECT(addition.done(++launches));
    }
#if SINCE(5, 7)
    unsigned enabled = 1;

    HIP(hipGraphUpload(graph.exec, stream));
    HIP(hipGraphNodeSetEnabled(graph.exec, graph.node, 0));
    EXPECT(HIP(hipGraphNodeGetEnabled(graph.exec, graph.node, &enabled)) && !enabled);
    graph.launch();
    EXPECT(addition.done(launches));
#endif
#if SINCE(6, 4)
    hipGraphInstantiateParams settings{};
    unsigned long long flags = 1;

    HIP(hipGraphInstantiateWithParams(&graph.exec, graph.graph, &settings));
    EXPECT(HIP(hipGraphExecGetFlags(graph.exec, &flags)) && flags == 0);
    graph.launch();
    EXPECT(addition.done(++launches));
#endif
}

static void children()
{
    Addition original(6);
    Addition changed(7);
    Graph child;
    Graph other;
    Graph parent;
    hipGraph_t held = nullptr;

    child.add(original);
    other.add(changed);
    HIP(hipGraphAddChildGraphNode(&parent.node, parent.graph, nullptr, 0, child.graph));
    EXPECT(HIP(hipGraphChildGraphNodeGetGraph(parent.node, &held)) && held);
    parent.run();
    EXPECT(original.done());
    if (!TRY(hipGraphExecChildGraphNodeSetParams(parent.exec, parent.node, other.graph)))
        return;
    parent.launch();
    EXPECT(original.done() && changed.done());
}

static void events()
{
    hipEvent_t first = new_event();
    hipEvent_t second = new_event();
    hipEvent_t held = nullptr;
    hipGraphNode_t wait = nullptr;
    Graph graph;

    HIP(hipGraphAddEventRecordNode(&graph.node, graph.graph, nullptr, 0, first));
    HIP(hipGraphAddEventWaitNode(&wait, graph.graph, &graph.node, 1, first));
    HIP(hipGraphEventRecordNodeSetEvent(graph.node, second));
    HIP(hipGraphEventWaitNodeSetEvent(wait, second));
    EXPECT(HIP(hipGraphEventRecordNodeGetEvent(graph.node, &held)) && held == second);
    EXPECT(HIP(hipGraphEventWaitNodeGetEvent(wait, &held)) && held == second);
    graph.run();
    HIP(hipGraphExecEventRecordNodeSetEvent(graph.exec, graph.node, first));
    HIP(hipGraphExecEventWaitNodeSetEvent(graph.exec, wait, first));
    graph.launch();
    HIP(hipEventSynchronize(first));
}

void run(const char *)
{
    shape();
    clone_and_update();
    executables(new_stream());
    children();
    events();
}

// A graph under construction, and its executable form.
#pragma once

#include "matrix/workloads/support/workload.h"

struct Graph {
    hipGraph_t graph = nullptr;
    hipGraphExec_t exec = nullptr;
    hipGraphNode_t node = nullptr; // for the one that a workload adds

    Graph()
    {
        HIP(hipGraphCreate(&graph, 0));
    }

    void instantiate()
    {
        HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    }

    // Launches what was last instantiated, and waits for it.
    void launch()
    {
        static hipStream_t stream = new_stream();

        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
    }

    void run()
    {
        instantiate();
        launch();
    }

    hipGraphNode_t add(Addition &addition)
    {
        hipKernelNodeParams settings = addition.node();
        hipGraphNode_t added = nullptr;

        HIP(hipGraphAddKernelNode(&added, graph, nullptr, 0, &settings));
        return added;
    }
};

// Adds a node, changes it in its graph, then changes it in the executable one. Each of the three
// aims the node at the block that it is given, which must hold `result(block)` after a launch.
template <typename Add, typename Set, typename SetExec, typename Result>
void add_and_change(Add add, Set set, SetExec set_exec, Result result)
{
    Graph graph;
    auto step = [&](auto change, bool instantiate) {
        Block before = fresh();
        int *to = on_device(before);

        change(graph, to);
        if (instantiate)
            graph.instantiate();
        graph.launch();
        EXPECT(download(to) == result(before));
    };

    step(add, true);
    step(set, true);
    step(set_exec, false);
}

#define STEP(...) [&]([[maybe_unused]] Graph &g, int *to) { HIP((__VA_ARGS__)); }
#define NEW_NODE &g.node, g.graph, nullptr, 0

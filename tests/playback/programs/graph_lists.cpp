// Nodes that the program knows only from the runtime's lists, which releases order differently.
#include "modes.h"

constexpr size_t most = 6, rounds = 12;

// Each node copies a number into a slot of its own, until it is sent to the last slot.
struct Slots {
    int *device = upload(std::vector<int>(most + 1));
    int *source = upload(ramp(rounds, 1));
    hipStream_t stream = nullptr;

    Slots()
    {
        HIP(hipStreamCreate(&stream));
    }

    hipGraph_t capture_chain(size_t count, size_t round) const
    {
        hipGraph_t graph;
        HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
        for (size_t i = 0; i < count; i++)
            HIP(hipMemcpyAsync(device + i, source + round, sizeof(int), hipMemcpyDeviceToDevice,
                               stream));
        HIP(hipStreamEndCapture(stream, &graph));
        return graph;
    }

    hipGraphNode_t add(hipGraph_t graph, size_t slot, hipGraphNode_t *after) const
    {
        hipGraphNode_t node;
        HIP(hipGraphAddMemcpyNode1D(&node, graph, after, after ? 1 : 0, device + slot, source,
                                    sizeof(int), hipMemcpyDeviceToDevice));
        return node;
    }

    void send_to_last(hipGraphNode_t node, size_t round) const
    {
        HIP(hipGraphMemcpyNodeSetParams1D(node, device + most, source + round, sizeof(int),
                                          hipMemcpyDeviceToDevice));
    }

    void change_listed_node(hipGraph_t graph, size_t count, size_t round) const
    {
        hipGraphNode_t nodes[most];
        HIP(hipGraphGetNodes(graph, nodes, &count));
        send_to_last(nodes[round % count], round);
    }

    void run(hipGraph_t graph, size_t round) const
    {
        hipGraphExec_t exec;
        HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(device, most + 1)[most] == static_cast<int>(round + 1));
        HIP(hipGraphExecDestroy(exec));
    }
};

// Each graph's nodes take the addresses of the last one's, in an order that depends on the release.
static void dead_graphs()
{
    Slots slots;
    for (size_t round = 0; round < rounds; round++) {
        size_t count = most - round % 4;
        hipGraph_t graph = slots.capture_chain(count, round);
        slots.change_listed_node(graph, count, round);
        slots.run(graph, round);
        HIP(hipGraphDestroy(graph));
    }
}

// The same for a child's nodes, which die with its node or with the parent.
static void change_children(bool destroys_node)
{
    Slots slots;
    for (size_t round = 0; round < rounds; round++) {
        size_t count = most - round % 4;
        hipGraph_t chain = slots.capture_chain(count, round), parent, child;
        hipGraphNode_t node;
        HIP(hipGraphCreate(&parent, 0));
        HIP(hipGraphAddChildGraphNode(&node, parent, nullptr, 0, chain));
        HIP(hipGraphDestroy(chain));
        HIP(hipGraphChildGraphNodeGetGraph(node, &child));
        slots.change_listed_node(child, count, round);
        slots.run(child, round);
        if (destroys_node)
            HIP(hipGraphDestroyNode(node));
        HIP(hipGraphDestroy(parent));
    }
}

static void dead_parents()
{
    change_children(false);
}

static void dead_child_nodes()
{
    change_children(true);
}

// A list of edges names the root of a fork once for each of them.
static void repeated_node()
{
    Slots slots;
    hipGraphNode_t from[3], to[3];
    hipGraph_t graph, clone;
    size_t count = 3;
    HIP(hipGraphCreate(&graph, 0));
    hipGraphNode_t root = slots.add(graph, 0, nullptr), middle = slots.add(graph, 1, &root);
    slots.add(graph, 2, &root);
    slots.add(graph, 3, &middle);
    HIP(hipGraphClone(&clone, graph));
    HIP(hipGraphGetEdges(clone, from, to, &count));
    EXPECT(from[0] == from[1]);
    slots.send_to_last(from[0], 0);
    slots.run(clone, 0);
}

// With room for one of many roots, each release lists a root of its own choice.
static void short_list()
{
    Slots slots;
    hipGraphNode_t nodes[most], listed;
    hipGraph_t graph;
    size_t count = 1;
    HIP(hipGraphCreate(&graph, 0));
    for (size_t slot = 0; slot < most; slot++)
        nodes[slot] = slots.add(graph, slot, nullptr);
    HIP(hipGraphGetNodes(graph, &listed, &count));
    for (size_t slot = 0; slot < most; slot++)
        HIP(hipGraphMemcpyNodeSetParams1D(nodes[slot], slots.device + slot + 1,
                                          slots.source + most - slot - 1, sizeof(int),
                                          hipMemcpyDeviceToDevice));
    slots.run(graph, 0);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(dead_graphs), MODE(dead_parents), MODE(dead_child_nodes),
                      MODE(repeated_node), MODE(short_list)});
}

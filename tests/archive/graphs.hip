// Launches graphs that were made in every way, and downloads what each launch computed.
// The result depends on every node's arguments, and on the order of those that share a slot.
// Usage: graphs MODE
#include "case.h"

#include <string>

__global__ void step(unsigned *slots, int from, int to, unsigned amount)
{
    slots[to] = slots[to] * 31 + slots[from] + amount;
}

static unsigned *slots;
static hipStream_t stream;

struct Step {
    int from, to;
    unsigned amount;
    void *arguments[4];
    hipKernelNodeParams params = {};

    Step(int from, int to, unsigned amount)
        : from(from), to(to),
          amount(amount), arguments{&slots, &this->from, &this->to, &this->amount}
    {
        params.func = reinterpret_cast<void *>(step);
        params.gridDim = params.blockDim = dim3(1);
        params.kernelParams = arguments;
    }
};

static hipGraphNode_t add(hipGraph_t graph, const Step &what,
                          std::vector<hipGraphNode_t> after = {})
{
    hipGraphNode_t node;
    HIP(hipGraphAddKernelNode(&node, graph, after.data(), after.size(), &what.params));
    return node;
}

static void set(hipGraphNode_t node, const Step &what)
{
    HIP(hipGraphKernelNodeSetParams(node, &what.params));
}

static void set(hipGraphExec_t exec, hipGraphNode_t node, const Step &what)
{
    HIP(hipGraphExecKernelNodeSetParams(exec, node, &what.params));
}

static hipGraph_t create()
{
    hipGraph_t graph;
    HIP(hipGraphCreate(&graph, 0));
    return graph;
}

static hipGraphExec_t instantiate(hipGraph_t graph)
{
    hipGraphExec_t exec;
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    return exec;
}

static void launch(hipGraphExec_t exec)
{
    HIP(hipMemset(slots, 0, 4 * sizeof *slots));
    HIP(hipDeviceSynchronize());
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    download(slots, 4);
}

static hipGraph_t capture_chain(unsigned amount)
{
    hipGraph_t graph;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (unsigned i = 0; i < 3; i++)
        step<<<1, 1, 0, stream>>>(slots, 0, 0, amount + i);
    HIP(hipStreamEndCapture(stream, &graph));
    return graph;
}

static hipGraph_t capture_fork()
{
    hipGraph_t graph;
    hipStream_t side;
    hipEvent_t forked, joined;
    HIP(hipStreamCreate(&side));
    HIP(hipEventCreate(&forked));
    HIP(hipEventCreate(&joined));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    step<<<1, 1, 0, stream>>>(slots, 0, 0, 1);
    HIP(hipEventRecord(forked, stream));
    HIP(hipStreamWaitEvent(side, forked, 0));
    step<<<1, 1, 0, side>>>(slots, 0, 1, 2);
    step<<<1, 1, 0, stream>>>(slots, 0, 2, 3);
    HIP(hipEventRecord(joined, side));
    HIP(hipStreamWaitEvent(stream, joined, 0));
    step<<<1, 1, 0, stream>>>(slots, 1, 2, 4);
    HIP(hipStreamEndCapture(stream, &graph));
    step<<<1, 1, 0, side>>>(slots, 3, 3, 99);
    HIP(hipStreamSynchronize(side));
    return graph;
}

static std::vector<hipGraphNode_t> nodes_of(hipGraph_t graph)
{
    size_t count = 0;
    HIP(hipGraphGetNodes(graph, nullptr, &count));
    std::vector<hipGraphNode_t> nodes(count);
    HIP(hipGraphGetNodes(graph, nodes.data(), &count));
    return nodes;
}

static void built()
{
    hipGraph_t graph = create();
    hipGraphNode_t last = add(graph, {0, 0, 1}), first = add(graph, {0, 0, 2});
    hipGraphNode_t middle = add(graph, {0, 0, 3}, {first});
    HIP(hipGraphDestroyNode(add(graph, {0, 0, 4})));
    HIP(hipGraphAddDependencies(graph, &last, &first, 1));
    HIP(hipGraphRemoveDependencies(graph, &last, &first, 1));
    HIP(hipGraphAddDependencies(graph, &middle, &last, 1));
    hipGraphExec_t exec = instantiate(graph);
    set(middle, {0, 0, 5});
    launch(exec);
    set(exec, first, {0, 0, 6});
    launch(exec);
    launch(instantiate(graph));
}

static void captured()
{
    hipGraph_t chain = capture_chain(10);
    hipGraphExec_t exec = instantiate(chain);
    launch(exec);
    set(exec, nodes_of(chain)[0], {0, 0, 7});
    launch(exec);
    launch(instantiate(capture_fork()));
}

static void updated()
{
    hipGraphExec_t exec = instantiate(capture_chain(10));
    for (unsigned amount : {20, 30}) {
        hipGraphNode_t failed;
        hipGraphExecUpdateResult result;
        hipGraph_t graph = capture_chain(amount);
        HIP(hipGraphExecUpdate(exec, graph, &failed, &result));
        HIP(hipGraphDestroy(graph));
        launch(exec);
    }
    HIP(hipGraphExecDestroy(exec));
}

// A library adds a node of its own to the capture, between two launches.
static void steered()
{
    hipStreamCaptureStatus status;
    const hipGraphNode_t *last;
    hipGraph_t graph;
    size_t count;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    step<<<1, 1, 0, stream>>>(slots, 0, 0, 1);
    unsigned long long id;
    HIP(hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &last, &count));
    hipGraphNode_t first = last[0], added = add(graph, {0, 0, 2}, {first});
    HIP(hipStreamUpdateCaptureDependencies(stream, &added, 1, hipStreamSetCaptureDependencies));
    step<<<1, 1, 0, stream>>>(slots, 0, 0, 3);
    HIP(hipStreamEndCapture(stream, &graph));
    set(first, {0, 0, 4});
    launch(instantiate(graph));
}

static void cloned()
{
    hipGraph_t graph = create(), clone;
    hipGraphNode_t node = add(graph, {0, 0, 2}, {add(graph, {0, 0, 1})}), twin;
    HIP(hipGraphClone(&clone, graph));
    HIP(hipGraphNodeFindInClone(&twin, node, clone));
    set(twin, {0, 1, 3});
    launch(instantiate(clone));
    launch(instantiate(graph));
}

static void reused()
{
    hipGraph_t graph = create(), clone;
    hipGraphNode_t kept = add(graph, {0, 0, 1}), gone = add(graph, {0, 0, 2}), twin;
    HIP(hipGraphAddDependencies(graph, &gone, &kept, 1));
    HIP(hipGraphDestroyNode(gone));
    HIP(hipGraphClone(&clone, graph));
    HIP(hipGraphNodeFindInClone(&twin, kept, clone));
    add(clone, {0, 0, 3}, {twin});
    launch(instantiate(clone));
}

static void half_updated()
{
    hipGraph_t graph = create(), other = create();
    hipGraphNode_t node;
    hipGraphExecUpdateResult result;
    hipMemsetParams fill = {slots, 4, 1, 0, 0, 1};
    add(graph, {0, 0, 2}, {add(graph, {0, 0, 1})});
    HIP(hipGraphDestroyNode(add(other, {0, 0, 3})));
    hipGraphNode_t first = add(other, {0, 0, 4});
    HIP(hipGraphAddMemsetNode(&node, other, &first, 1, &fill));
    hipGraphExec_t exec = instantiate(graph);
    EXPECT(hipGraphExecUpdate(exec, other, &node, &result) != hipSuccess);
    (void)hipGetLastError();
    launch(exec);
}

static void nested()
{
    hipGraph_t outer = create(), held;
    hipGraphNode_t first = add(outer, {0, 0, 1}), child;
    HIP(hipGraphAddChildGraphNode(&child, outer, &first, 1, capture_chain(10)));
    add(outer, {0, 1, 2}, {child});
    launch(instantiate(outer));
    HIP(hipGraphChildGraphNodeGetGraph(child, &held));
    set(nodes_of(held)[1], {0, 0, 50});
    launch(instantiate(outer));
}

#if HIP_VERSION_MAJOR >= 6
static void disabled()
{
    hipGraph_t graph = create();
    hipGraphNode_t node = add(graph, {0, 0, 2}, {add(graph, {0, 0, 1})});
    hipGraphExec_t exec = instantiate(graph);
    for (unsigned enabled : {0, 1}) {
        HIP(hipGraphNodeSetEnabled(exec, node, enabled));
        launch(exec);
    }
}
#endif

static void ambiguous()
{
    hipGraph_t graph = capture_fork();
    hipGraphExec_t exec = instantiate(graph);
    set(exec, nodes_of(graph)[1], {3, 3, 7});
    launch(exec);
}

int main(int, char **argv)
{
    const std::pair<std::string, void (*)()> modes[] = {
        {"built", built},
        {"captured", captured},
        {"updated", updated},
        {"cloned", cloned},
        {"reused", reused},
        {"steered", steered},
        {"half_updated", half_updated},
        {"nested", nested},
        {"ambiguous", ambiguous},
#if HIP_VERSION_MAJOR >= 6
        {"disabled", disabled},
#endif
    };
    slots = device_array<unsigned>(4);
    HIP(hipStreamCreate(&stream));
    for (const auto &[name, run] : modes) {
        if (name == argv[1])
            run();
    }
    return ok();
}

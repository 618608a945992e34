// Graphs that hold functions of the program's.
#include "modes.h"

__global__ void increment(int *values)
{
    values[threadIdx.x]++;
}

static void count(void *calls)
{
    ++*static_cast<int *>(calls);
}

static int calls;

static hipGraph_t graph_with_host_node(int *values)
{
    void *arguments[] = {&values};
    hipHostNodeParams host = {count, &calls};
    hipKernelNodeParams kernel = {};
    hipGraphNode_t nodes[2];
    hipGraph_t graph;
    kernel.func = reinterpret_cast<void *>(increment);
    kernel.gridDim = dim3(1);
    kernel.blockDim = dim3(64);
    kernel.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddKernelNode(&nodes[0], graph, nullptr, 0, &kernel));
    HIP(hipGraphAddHostNode(&nodes[1], graph, nodes, 1, &host));
    return graph;
}

static void launch_and_check(hipGraph_t graph, const int *values)
{
    hipGraphExec_t executable;
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(executable, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(calls == 1);
    EXPECT(download(values, 64) == ramp(64, 1));
}

static void host_node(char **)
{
    int *values = upload(ramp(64, 0));
    hipGraph_t graph = graph_with_host_node(values);
#if HIP_VERSION >= 50300000
    static int destructions;
    hipUserObject_t object;
    HIP(hipUserObjectCreate(&object, &destructions, count, 1, hipUserObjectNoDestructorSync));
    HIP(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
#endif
    launch_and_check(graph, values);
    HIP(hipGraphDestroy(graph));
}

static void nested_clone(char **)
{
    int *values = upload(ramp(64, 0));
    hipGraph_t clone, parent;
    hipGraphNode_t node;
    HIP(hipGraphClone(&clone, graph_with_host_node(values)));
    HIP(hipGraphCreate(&parent, 0));
    HIP(hipGraphAddChildGraphNode(&node, parent, nullptr, 0, clone));
    launch_and_check(parent, values);
}

static void captured(char **)
{
#if HIP_VERSION >= 50300000
    int *values = upload(ramp(64, 0));
    hipStream_t stream;
    hipGraph_t graph;
    HIP(hipStreamCreate(&stream));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    increment<<<1, 64, 0, stream>>>(values);
    HIP(hipLaunchHostFunc(stream, count, &calls));
    HIP(hipStreamEndCapture(stream, &graph));
    launch_and_check(graph, values);
#endif
}

int main(int argc, char **argv)
{
    return run_mode(
        argc, argv,
        {{"host-node", host_node}, {"nested-clone", nested_clone}, {"captured", captured}});
}

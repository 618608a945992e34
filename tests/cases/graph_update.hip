// A graph built node by node. Its pinned input and a kernel argument change between launches.
#include "case.h"

__global__ void scale(int *values, int factor)
{
    values[threadIdx.x] *= factor;
}

int main()
{
    const size_t bytes = 64 * sizeof(int);
    int *in = pinned_array<int>(64), *out = pinned_array<int>(64), *values = device_array<int>(64);
    int factor = 1;
    void *arguments[] = {&values, &factor};
    hipKernelNodeParams launch = {};
    launch.func = reinterpret_cast<void *>(scale);
    launch.gridDim = dim3(1);
    launch.blockDim = dim3(64);
    launch.kernelParams = arguments;

    hipGraph_t graph;
    hipGraphNode_t copy_in, kernel, copy_out;
    hipGraphExec_t exec;
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddMemcpyNode1D(&copy_in, graph, nullptr, 0, values, in, bytes,
                                hipMemcpyHostToDevice));
    HIP(hipGraphAddKernelNode(&kernel, graph, &copy_in, 1, &launch));
    HIP(hipGraphAddMemcpyNode1D(&copy_out, graph, &kernel, 1, out, values, bytes,
                                hipMemcpyDeviceToHost));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));

    for (factor = 2; factor <= 4; factor++) {
        for (int i = 0; i < 64; i++)
            in[i] = i + factor;
        HIP(hipGraphExecKernelNodeSetParams(exec, kernel, &launch));
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        for (int i = 0; i < 64; i++)
            EXPECT(out[i] == (i + factor) * factor);
    }
    return ok();
}

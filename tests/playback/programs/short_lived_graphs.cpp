// Graphs with two branches, each destroyed while its only launch may still be running.
#include "modes.h"

int main()
{
    constexpr int rounds = 200;
    int *source = upload(ramp(rounds, 1)), *copies = upload(std::vector<int>(2));
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    for (int round = 0; round < rounds; round++) {
        hipGraph_t graph;
        hipGraphExec_t exec;
        hipGraphNode_t node;
        HIP(hipGraphCreate(&graph, 0));
        for (int *copy : {copies, copies + 1})
            HIP(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, copy, source + round, sizeof(int),
                                        hipMemcpyDeviceToDevice));
        HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipGraphExecDestroy(exec));
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(copies, 2) == std::vector<int>(2, round + 1));
        HIP(hipGraphDestroy(graph));
    }
}

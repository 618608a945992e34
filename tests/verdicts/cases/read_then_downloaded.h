// A kernel reads an input through a pointer that it kept, and a download then overwrites that input
// with no wait between: on a stream, and in a graph. Correct.
#pragma once
#include "case.h"

namespace read_then_downloaded
{

__global__ void keep(int **kept, int *input)
{
    *kept = input;
}

__global__ void add_kept(int **kept, int *sum)
{
    *sum += **kept;
}

__global__ void idle()
{
}

void run(char **)
{
    int *input = pinned_array<int>(1), *sum = upload(std::vector<int>{100});
    int **kept = device_array<int *>(1);
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t executable;
    const auto queue = [&] {
        add_kept<<<1, 1, 0, stream>>>(kept, sum);
        HIP(hipMemcpyAsync(input, sum, sizeof(int), hipMemcpyDeviceToHost, stream));
    };

    HIP(hipStreamCreate(&stream));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    queue();
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    keep<<<1, 1, 0, stream>>>(kept, input);
    for (const bool is_graph : {false, true}) {
        HIP(hipStreamSynchronize(stream));
        // Capture looks at all memory before the first launch after a wait.
        idle<<<1, 1, 0, stream>>>();
        *input = 7;
        if (is_graph)
            HIP(hipGraphLaunch(executable, stream));
        else
            queue();
    }
    HIP(hipStreamSynchronize(stream));
    EXPECT(*input == 114);
}

} // namespace read_then_downloaded

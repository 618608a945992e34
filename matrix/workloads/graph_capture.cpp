// Making graphs by capturing streams.
#include "matrix/workloads/support/graph.h"

static void inspect(hipStream_t stream)
{
    hipStreamCaptureStatus status;
    const hipGraphNode_t *frontier = nullptr;
    hipGraph_t graph = nullptr;
    unsigned long long id = 0;
    size_t count = 0;

    for (auto ask : LATER_FORMS(hipStreamIsCapturing))
        EXPECT(HIP(ask(stream, &status)) && status == hipStreamCaptureStatusActive);
    for (auto ask : LATER_FORMS(hipStreamGetCaptureInfo))
        EXPECT(HIP(ask(stream, &status, &id)) && status == hipStreamCaptureStatusActive);
    for (auto ask : LATER_FORMS(hipStreamGetCaptureInfo_v2))
        EXPECT(HIP(ask(stream, &status, &id, &graph, &frontier, &count)) && count == 1);

    hipGraphNode_t joint = nullptr;
    HIP(hipGraphAddEmptyNode(&joint, graph, frontier, count));
    HIP(hipStreamUpdateCaptureDependencies(stream, &joint, 1, hipStreamSetCaptureDependencies));
}

void run(const char *)
{
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    hipStream_t stream = new_stream();

    HIP(hipThreadExchangeStreamCaptureMode(&mode));
    EXPECT(mode == hipStreamCaptureModeGlobal);
    for (auto begin : LATER_FORMS(hipStreamBeginCapture)) {
        for (auto end : LATER_FORMS(hipStreamEndCapture)) {
            Addition addition(3);
            Graph graph;

            HIP(begin(stream, hipStreamCaptureModeThreadLocal));
            launch_add(addition.data, addition.value, stream);
            inspect(stream);
            launch_add(addition.data, addition.value, stream);
            HIP(end(stream, &graph.graph));
            EXPECT(addition.done(0));
            graph.run();
            EXPECT(addition.done(2));
        }
    }
#if SINCE(6, 4)
    Addition addition(4);
    Graph graph;

    graph.node = graph.add(addition);
    HIP(hipStreamBeginCaptureToGraph(stream, graph.graph, &graph.node, nullptr, 1, mode));
    launch_add(addition.data, addition.value, stream);
    HIP(hipStreamEndCapture(stream, &graph.graph));
    graph.run();
    EXPECT(addition.done(2));
#endif
}

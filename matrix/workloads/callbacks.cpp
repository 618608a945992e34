// Calls that hand the runtime a function of the program's.
#include "matrix/workloads/support/graph.h"

static void count(void *calls)
{
    ++*static_cast<int *>(calls);
}

static void on_streams(hipStream_t stream)
{
    hipStreamCallback_t callback = [](hipStream_t, hipError_t, void *calls) { count(calls); };
    int expected = 0;
    int calls = 0;

    for (auto add : LATER_FORMS(hipStreamAddCallback))
        expected += HIP(add(stream, callback, &calls, 0));
#if SINCE(5, 7)
    for (auto launch : FORMS(hipLaunchHostFunc))
        expected += HIP(launch(stream, count, &calls));
#endif
    HIP(hipStreamSynchronize(stream));
    EXPECT(calls == expected);
}

static void in_graphs()
{
    int calls[3] = {};
    hipHostNodeParams settings[] = {{count, &calls[0]}, {count, &calls[1]}, {count, &calls[2]}};
    hipHostNodeParams held{};
    Graph graph;

    HIP(hipGraphAddHostNode(&graph.node, graph.graph, nullptr, 0, &settings[0]));
    HIP(hipGraphHostNodeSetParams(graph.node, &settings[1]));
    EXPECT(HIP(hipGraphHostNodeGetParams(graph.node, &held)) && held.userData == &calls[1]);
    graph.run();
    HIP(hipGraphExecHostNodeSetParams(graph.exec, graph.node, &settings[2]));
    graph.launch();
    EXPECT(calls[0] == 0 && calls[1] == 1 && calls[2] == 1);
}

static void user_objects()
{
#if SINCE(5, 7)
    static int calls;
    hipUserObject_t object = nullptr;
    Graph graph;

    HIP(hipUserObjectCreate(&object, &calls, count, 1, hipUserObjectNoDestructorSync));
    HIP(hipUserObjectRetain(object, 1));
    HIP(hipGraphRetainUserObject(graph.graph, object, 1, 0));
    HIP(hipGraphReleaseUserObject(graph.graph, object, 1));
    EXPECT(calls == 0);
    HIP(hipUserObjectRelease(object, 2));
    EXPECT(calls == 1);
#endif
}

void run(const char *)
{
    EXPECT(download(on_device(Addition::before)) == Addition::before);
    on_streams(new_stream());
    in_graphs();
    user_objects();
}

// Graph nodes that launch, fill, write values, allocate and free.
#include "matrix/workloads/support/graph.h"

static void kernels()
{
    Addition addition(9);
    hipKernelNodeParams settings = addition.node();
    hipKernelNodeParams held{};

    add_and_change(
        STEP(addition.data = to, hipGraphAddKernelNode(NEW_NODE, &settings)),
        STEP(addition.data = to, HIP(hipGraphKernelNodeGetParams(g.node, &held)),
             hipGraphKernelNodeSetParams(g.node, &settings)),
        STEP(addition.data = to, hipGraphExecKernelNodeSetParams(g.exec, g.node, &settings)),
        [](const Block &before) { return before + 9; });
    EXPECT(held.blockDim.x == WORDS);
#if SINCE(5, 7)
    Graph graph;
    hipGraphNode_t first = graph.add(addition);
    hipGraphNode_t second = graph.add(addition);
    hipKernelNodeAttrValue value{};

    value.cooperative = 1;
    HIP(hipGraphKernelNodeSetAttribute(first, hipKernelNodeAttributeCooperative, &value));
    value = {};
    HIP(hipGraphKernelNodeGetAttribute(first, hipKernelNodeAttributeCooperative, &value));
    EXPECT(value.cooperative == 1);
    HIP(hipGraphKernelNodeCopyAttributes(first, second));
#endif
}

template <typename Settings = hipMemsetParams> static Settings *fill_of(int *to)
{
    static Settings fill;

    fill.dst = to;
    fill.value = 77;
    fill.elementSize = sizeof(int);
    fill.width = WORDS;
    fill.height = 1;
    fill.pitch = BYTES;
    return &fill;
}

static Block fill_result(const Block &)
{
    return filled(77);
}

static void fills()
{
    hipMemsetParams held{};

    add_and_change(STEP(hipGraphAddMemsetNode(NEW_NODE, fill_of(to))),
                   STEP(HIP(hipGraphMemsetNodeGetParams(g.node, &held)),
                        hipGraphMemsetNodeSetParams(g.node, fill_of(to))),
                   STEP(hipGraphExecMemsetNodeSetParams(g.exec, g.node, fill_of(to))), fill_result);
    EXPECT(held.value == 77);
}

#if SINCE(6, 4)
static void driver_fills(hipCtx_t context)
{
#if SINCE(7, 2)
    auto settings = fill_of<hipMemsetParams>;
#else
    auto settings = fill_of<HIP_MEMSET_NODE_PARAMS>;
#endif

    add_and_change(STEP(hipDrvGraphAddMemsetNode(NEW_NODE, settings(to), context)),
                   STEP(hipGraphMemsetNodeSetParams(g.node, fill_of(to))),
                   STEP(hipDrvGraphExecMemsetNodeSetParams(g.exec, g.node, settings(to), context)),
                   fill_result);
}

static void generic_nodes()
{
    hipGraphNodeParams node{};
    auto settings = [&](int *to) {
        node.type = hipGraphNodeTypeMemset;
        node.memset = *fill_of(to);
        return &node;
    };

    add_and_change(STEP(hipGraphAddNode(NEW_NODE, settings(to))),
                   STEP(hipGraphNodeSetParams(g.node, settings(to))),
                   STEP(hipGraphExecNodeSetParams(g.exec, g.node, settings(to))), fill_result);
}

static void value_nodes(hipCtx_t context)
{
    hipStreamBatchMemOpParams write{};
    hipBatchMemOpNodeParams batch = {context, 1, &write, 0};
    hipBatchMemOpNodeParams held{};
    auto settings = [&](int *to) {
        write.writeValue.operation = hipStreamMemOpWriteValue32;
        write.writeValue.address = to;
        write.writeValue.value = 5;
        return &batch;
    };

    add_and_change(STEP(hipGraphAddBatchMemOpNode(NEW_NODE, settings(to))),
                   STEP(HIP(hipGraphBatchMemOpNodeGetParams(g.node, &held)),
                        hipGraphBatchMemOpNodeSetParams(g.node, settings(to))),
                   STEP(hipGraphExecBatchMemOpNodeSetParams(g.exec, g.node, settings(to))),
                   [](Block before) {
                       before.words[0] = 5;
                       return before;
                   });
    EXPECT(held.count == 1);
}
#endif

#if SINCE(5, 7)
// `add_free` is hipGraphAddMemFreeNode, or its like.
template <typename AddFree> static void allocation(AddFree add_free)
{
    hipMemAllocNodeParams settings{};
    hipMemAllocNodeParams held{};
    hipGraphNode_t nodes[3];
    int *to = on_device();
    void *freed = nullptr;
    Graph graph;

    settings.poolProps.allocType = hipMemAllocationTypePinned;
    settings.poolProps.location = {hipMemLocationTypeDevice, 0};
    settings.bytesize = BYTES;
    HIP(hipGraphAddMemAllocNode(&graph.node, graph.graph, nullptr, 0, &settings));
    EXPECT(HIP(hipGraphMemAllocNodeGetParams(graph.node, &held)) && held.dptr == settings.dptr);
    HIP(hipGraphAddMemsetNode(&nodes[0], graph.graph, &graph.node, 1,
                              fill_of(static_cast<int *>(settings.dptr))));
    HIP(hipGraphAddMemcpyNode1D(&nodes[1], graph.graph, &nodes[0], 1, to, settings.dptr, BYTES,
                                hipMemcpyDeviceToDevice));
    HIP(add_free(&nodes[2], graph.graph, &nodes[1], 1, settings.dptr));
    EXPECT(HIP(hipGraphMemFreeNodeGetParams(nodes[2], &freed)) && freed == settings.dptr);
    graph.run();
    EXPECT(download(to) == filled(77));
}
#endif

void run(const char *)
{
    kernels();
    fills();
#if SINCE(6, 4)
    hipCtx_t context = nullptr;

    HIP(hipDevicePrimaryCtxRetain(&context, 0));
    driver_fills(context);
    generic_nodes();
    value_nodes(context);
    allocation(hipDrvGraphAddMemFreeNode);
#endif
#if SINCE(5, 7)
    uint64_t bytes = 0;

    allocation(hipGraphAddMemFreeNode);
    HIP(hipDeviceSetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &bytes));
    HIP(hipDeviceGetGraphMemAttribute(0, hipGraphMemAttrUsedMemHigh, &bytes));
    HIP(hipDeviceGraphMemTrim(0));
#endif
}

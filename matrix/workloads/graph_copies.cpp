// Graph nodes that copy.
#include "matrix/workloads/support/graph.h"

static const hipMemcpyKind inside = hipMemcpyDeviceToDevice;

static void linear(int *from, const Block &source)
{
    auto copied = [&](const Block &) { return source; };
    hipMemcpy3DParms box;
    hipMemcpy3DParms held{};

    add_and_change(STEP(hipGraphAddMemcpyNode1D(NEW_NODE, to, from, BYTES, inside)),
                   STEP(hipGraphMemcpyNodeSetParams1D(g.node, to, from, BYTES, inside)),
                   STEP(hipGraphExecMemcpyNodeSetParams1D(g.exec, g.node, to, from, BYTES, inside)),
                   copied);
    add_and_change(
        STEP(hipGraphAddMemcpyNode(NEW_NODE, &(box = copy_3d(to, from, inside)))),
        STEP(HIP(hipGraphMemcpyNodeGetParams(g.node, &held)),
             hipGraphMemcpyNodeSetParams(g.node, &(box = copy_3d(to, from, inside)))),
        STEP(hipGraphExecMemcpyNodeSetParams(g.exec, g.node, &(box = copy_3d(to, from, inside)))),
        copied);
    EXPECT(held.srcPtr.ptr == from);
}

static void driver([[maybe_unused]] int *from, [[maybe_unused]] const Block &source)
{
#if SINCE(6, 4)
    hipCtx_t context = nullptr;
    HIP_MEMCPY3D box;
    HIP_MEMCPY3D held{};

    HIP(hipDevicePrimaryCtxRetain(&context, 0));
    add_and_change(
        STEP(hipDrvGraphAddMemcpyNode(NEW_NODE, &(box = driver_copy_3d(to, from)), context)),
        STEP(HIP(hipDrvGraphMemcpyNodeGetParams(g.node, &held)),
             hipDrvGraphMemcpyNodeSetParams(g.node, &(box = driver_copy_3d(to, from)))),
        STEP(hipDrvGraphExecMemcpyNodeSetParams(g.exec, g.node, &(box = driver_copy_3d(to, from)),
                                                context)),
        [&](const Block &) { return source; });
    EXPECT(held.srcDevice == from);
#endif
}

static void from_variable(const Block &source)
{
    const hipMemcpyKind down = hipMemcpyDeviceToHost;
    Block to[3] = {};
    Graph g;

    HIP(hipMemcpyToSymbol(block_symbol, &source, BYTES));
    if (!TRY(hipGraphAddMemcpyNodeFromSymbol(NEW_NODE, &to[0], block_symbol, BYTES, 0, down)))
        return;
    g.run();
    HIP(hipGraphMemcpyNodeSetParamsFromSymbol(g.node, &to[1], block_symbol, BYTES, 0, down));
    g.run();
    HIP(hipGraphExecMemcpyNodeSetParamsFromSymbol(g.exec, g.node, &to[2], block_symbol, BYTES, 0,
                                                  down));
    g.launch();
    EXPECT(to[0] == source && to[1] == source && to[2] == source);
}

static void to_variable()
{
    // HIP 5.2 has its test of the direction the wrong way round when it changes such a node.
    const hipMemcpyKind up = SINCE(5, 7) ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
    const Block from[] = {fresh(), fresh(), fresh()};
    Graph g;

    HIP(hipGraphAddMemcpyNodeToSymbol(NEW_NODE, block_symbol, &from[0], BYTES, 0, up));
    g.run();
    EXPECT(download_symbol() == from[0]);
    HIP(hipGraphMemcpyNodeSetParamsToSymbol(g.node, block_symbol, &from[1], BYTES, 0, up));
    g.run();
    EXPECT(download_symbol() == from[1]);
    HIP(hipGraphExecMemcpyNodeSetParamsToSymbol(g.exec, g.node, block_symbol, &from[2], BYTES, 0,
                                                up));
    g.launch();
    EXPECT(download_symbol() == from[2]);
}

void run(const char *)
{
    Block source = fresh();
    int *from = on_device(source);

    linear(from, source);
    driver(from, source);
    from_variable(source);
    to_variable();
}

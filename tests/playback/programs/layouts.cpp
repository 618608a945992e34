// HIP 6.0 widened the fields of HIP_MEMCPY3D, and renumbered hipMemoryType.
// With an argument, it changes graphs instead.
#include "case.h"

// Each graph's nodes take the addresses of the last one's, in an order that depends on the release.
static void change_listed_nodes()
{
    constexpr size_t most = 6, rounds = 12;
    int *device = upload(std::vector<int>(most + 1));
    int *source = upload(ramp(rounds, 0));
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    for (size_t round = 0; round < rounds; round++) {
        size_t count = most - round % 4;
        hipGraphNode_t nodes[most];
        hipGraphExec_t exec;
        hipGraph_t graph;
        HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
        for (size_t i = 0; i < count; i++)
            HIP(hipMemcpyAsync(device + i, source + round, sizeof(int), hipMemcpyDeviceToDevice,
                               stream));
        HIP(hipStreamEndCapture(stream, &graph));
        HIP(hipGraphGetNodes(graph, nodes, &count));
        HIP(hipGraphMemcpyNodeSetParams1D(nodes[round % count], device + most, source + round,
                                          sizeof(int), hipMemcpyDeviceToDevice));
        HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(device, most + 1)[most] == static_cast<int>(round));
        HIP(hipGraphExecDestroy(exec));
        HIP(hipGraphDestroy(graph));
    }
}

int main(int argc, char **)
{
    if (argc > 1) {
        change_listed_nodes();
        return ok();
    }
    constexpr unsigned width = 64, rows = 4, slices = 3;
    std::vector<int> sent = ramp(width * rows * slices / sizeof(int), 5);
    std::vector<int> received(sent.size());
    int *device = device_array<int>(sent.size());
    hipPointerAttribute_t attributes;
    hipDeviceProp_t properties;

    HIP_MEMCPY3D in = {};
    in.srcPitch = in.dstPitch = in.WidthInBytes = width;
    in.srcHeight = in.dstHeight = in.Height = rows;
    in.Depth = slices;
    HIP_MEMCPY3D out = in;
    in.srcMemoryType = out.dstMemoryType = hipMemoryTypeHost;
    in.dstMemoryType = out.srcMemoryType = hipMemoryTypeDevice;
    in.dstDevice = out.srcDevice = device;
    in.srcHost = sent.data();
    out.dstHost = received.data();
    HIP(hipDrvMemcpy3D(&in));
    HIP(hipDrvMemcpy3D(&out));
    EXPECT(received == sent);

    HIP(hipGetDeviceProperties(&properties, 0));
    HIP(hipPointerGetAttributes(&attributes, device));
#if HIP_VERSION_MAJOR >= 6
    EXPECT(attributes.type == hipMemoryTypeDevice);
#else
    EXPECT(attributes.memoryType == hipMemoryTypeDevice);
#endif

    // Only HIP 7 keeps an error through a later call that succeeds.
    EXPECT(hipSetDevice(-1) != hipSuccess);
    HIP(hipSetDevice(0));
    (void)hipGetLastError();
    return ok();
}

// Two devices.
#include "matrix/workloads/support/workload.h"

// `call` copies the block `from`, on device 0, to the block `to`, on device 1.
#define ACROSS(call)                                                                               \
    do {                                                                                           \
        Block block = fresh();                                                                     \
        HIP(hipSetDevice(1));                                                                      \
        int *to = on_device();                                                                     \
        HIP(hipSetDevice(0));                                                                      \
        int *from = on_device(block);                                                              \
        EXPECT(HIP(call) && download(to) == block);                                                \
    } while (0)

#if SINCE(7, 2)
static hipMemcpy3DPeerParms *box(int *to, int *from)
{
    static hipMemcpy3DPeerParms copy;
    hipMemcpy3DParms plain = copy_3d(to, from, hipMemcpyDefault);

    copy.dstPtr = plain.dstPtr;
    copy.dstDevice = 1;
    copy.srcPtr = plain.srcPtr;
    copy.extent = plain.extent;
    return &copy;
}
#endif

void run(const char *)
{
    uint32_t link = 0;
    uint32_t hops = 0;
    int value = 0;

    HIP(hipGetDeviceCount(&value));
    if (value < 2)
        skip();
    EXPECT(HIP(hipDeviceCanAccessPeer(&value, 0, 1)) && value == 1);
    HIP(hipDeviceGetP2PAttribute(&value, hipDevP2PAttrAccessSupported, 0, 1));
    HIP(hipExtGetLinkTypeAndHopCount(0, 1, &link, &hops));

    hipStream_t stream = new_stream();
    ACROSS(hipMemcpyPeer(to, 1, from, 0, BYTES));
    ACROSS(hipMemcpyPeerAsync(to, 1, from, 0, BYTES, stream));
#if SINCE(7, 2)
    ACROSS(hipMemcpy3DPeer(box(to, from)));
    ACROSS(hipMemcpy3DPeerAsync(box(to, from), stream));
#endif

    HIP(hipDeviceEnablePeerAccess(1, 0));
    HIP(hipSetDevice(1));
    Addition remote(5);
    HIP(hipSetDevice(0));
    launch_add(remote.data, remote.value, stream);
    EXPECT(remote.done());
    HIP(hipDeviceDisablePeerAccess(1));
}

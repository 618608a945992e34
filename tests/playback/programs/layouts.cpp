// HIP 6.0 widened the fields of HIP_MEMCPY3D, and renumbered hipMemoryType.
#include "case.h"

// A field and an enumerator that HIP 5.2 lacks.
static int use_what_is_new()
{
#if HIP_VERSION_MAJOR >= 7
    hipMemPoolProps properties = {};
    hipMemPool_t pool;
    int count;
    properties.allocType = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    HIP(hipMemPoolCreate(&pool, &properties));
    properties.maxSize = 1 << 30;
    HIP(hipMemPoolCreate(&pool, &properties));
    HIP(hipDeviceGetAttribute(&count, hipDeviceAttributeNumberOfXccs, 0));
#endif
    return ok();
}

int main(int argc, char **)
{
    if (argc > 1)
        return use_what_is_new();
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

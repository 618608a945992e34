// HIP 6.0 widened the fields of HIP_MEMCPY3D, and renumbered hipMemoryType.
#include "case.h"

int main()
{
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

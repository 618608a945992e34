// Memory pools, and allocation in stream order.
#include "matrix/workloads/support/workload.h"

static void use(void *memory, hipStream_t stream)
{
    HIP(hipMemsetAsync(memory, 3, BYTES, stream));
    EXPECT(download(memory) == filled(0x03030303));
    HIP(hipFreeAsync(memory, stream));
    HIP(hipStreamSynchronize(stream));
}

void run(const char *)
{
    hipStream_t stream = new_stream();
    hipMemPoolProps properties{};
    hipMemPool_t standard = nullptr;
    hipMemPool_t own = nullptr;
    hipMemPool_t current = nullptr;
    hipMemAccessFlags granted = hipMemAccessFlagsProtNone;
    uint64_t threshold = 1 << 20;
    void *memory = nullptr;

    HIP(hipMallocAsync(&memory, BYTES, stream));
    use(memory, stream);

    properties.allocType = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, 0};
    HIP(hipMemPoolCreate(&own, &properties));
    HIP(hipMemPoolSetAttribute(own, hipMemPoolAttrReleaseThreshold, &threshold));
    threshold = 0;
    HIP(hipMemPoolGetAttribute(own, hipMemPoolAttrReleaseThreshold, &threshold));
    EXPECT(threshold == 1 << 20);

    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    HIP(hipMemPoolSetAccess(own, &access, 1));
    HIP(hipMemPoolGetAccess(&granted, own, &properties.location));
    EXPECT(granted == access.flags || !SINCE(5, 7));
    HIP(hipMallocFromPoolAsync(&memory, BYTES, own, stream));
    use(memory, stream);
    HIP(hipMemPoolTrimTo(own, 0));

    HIP(hipDeviceGetDefaultMemPool(&standard, 0));
    HIP(hipDeviceSetMemPool(0, own));
    EXPECT(HIP(hipDeviceGetMemPool(&current, 0)) && current == own);
    HIP(hipDeviceSetMemPool(0, standard));
    HIP(hipMemPoolDestroy(own));
}

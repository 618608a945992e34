// Addresses and physical memory, managed apart.
#include "matrix/workloads/support/workload.h"

void run(const char *)
{
    hipMemAllocationProp properties{};
    hipMemAllocationProp reported{};
    hipMemGenericAllocationHandle_t physical = nullptr;
    hipMemGenericAllocationHandle_t retained = nullptr;
    unsigned long long granted = 0;
    Block block = fresh();
    size_t size = 0;
    void *address = nullptr;

    EXPECT(download(on_device(block)) == block);
    properties.type = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, 0};
    HIP(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
    // HIP 5.7 gives 0, and then takes no such size.
    size = size ? size : 4096;
    HIP(hipMemCreate(&physical, size, &properties, 0));
    HIP(hipMemGetAllocationPropertiesFromHandle(&reported, physical));
    EXPECT(reported.type == properties.type);

    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    TRY(hipMemAddressReserve(&address, size, 0, nullptr, 0));
#if SINCE(6, 4)
    HIP(hipMemMap(address, size, 0, physical, 0));
    HIP(hipMemSetAccess(address, size, &access, 1));
    HIP(hipMemcpy(address, &block, BYTES, hipMemcpyHostToDevice));
    launch_add(static_cast<int *>(address), 8, nullptr);
    EXPECT(download(address) == block + 8);
#else
    TRY(hipMemMap(address, size, 0, physical, 0));
    TRY(hipMemSetAccess(address, size, &access, 1));
#endif
    TRY(hipMemGetAccess(&granted, &properties.location, address));
    if (TRY(hipMemRetainAllocationHandle(&retained, address)) && SINCE(6, 4))
        HIP(hipMemRelease(retained));
    TRY(hipMemUnmap(address, size));
    TRY(hipMemAddressFree(address, size));
    HIP(hipMemRelease(physical));
}

// Memory that is shared through file descriptors, whose import replay refuses.
#include "matrix/workloads/support/workload.h"

static const hipMemAllocationHandleType type = hipMemHandleTypePosixFileDescriptor;

static void *as_handle(int descriptor)
{
    return reinterpret_cast<void *>(static_cast<intptr_t>(descriptor));
}

static void physical_memory()
{
    hipMemAllocationProp properties{};
    hipMemGenericAllocationHandle_t physical = nullptr;
    hipMemGenericAllocationHandle_t imported = nullptr;
    int descriptor = -1;
    size_t size = 0;

    properties.type = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, 0};
    properties.requestedHandleType = type;
    TRY(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
    TRY(hipMemCreate(&physical, size, &properties, 0));
    TRY(hipMemExportToShareableHandle(&descriptor, physical, type, 0));
    // HIP 6 takes the descriptor's address, and HIP 7 its value.
    TRY(hipMemImportFromShareableHandle(&imported,
                                        SINCE(7, 0) ? as_handle(descriptor) : &descriptor, type));
}

static void pool(hipStream_t stream)
{
    hipMemPoolProps properties{};
    hipMemPoolPtrExportData token{};
    hipMemPool_t own = nullptr;
    hipMemPool_t imported = nullptr;
    int descriptor = -1;
    void *memory = nullptr;
    void *view = nullptr;

    properties.allocType = hipMemAllocationTypePinned;
    properties.handleTypes = type;
    properties.location = {hipMemLocationTypeDevice, 0};
    HIP(hipMemPoolCreate(&own, &properties));
    HIP(hipMallocFromPoolAsync(&memory, BYTES, own, stream));
    HIP(hipStreamSynchronize(stream));
    TRY(hipMemPoolExportToShareableHandle(&descriptor, own, type, 0));
    TRY(hipMemPoolImportFromShareableHandle(&imported, as_handle(descriptor), type, 0));
    TRY(hipMemPoolExportPointer(&token, memory));
    TRY(hipMemPoolImportPointer(&view, own, &token));
}

void run(const char *)
{
    int *data = on_device(Addition::before);

    EXPECT(download(data) == Addition::before);
    physical_memory();
    pool(new_stream());
#if SINCE(7, 2)
    int descriptor = -1;

    HIP(hipMemGetHandleForAddressRange(&descriptor, data, BYTES, hipMemRangeHandleTypeDmaBufFd, 0));
#endif
}

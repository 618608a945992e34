// Allocating device, host and managed memory, and asking about it.
#include "matrix/workloads/support/workload.h"

// Memory that a kernel can use, and whose content can be read back.
static void use(void *memory)
{
    Block block = fresh();

    HIP(hipMemcpy(memory, &block, BYTES, hipMemcpyDefault));
    HIP(hipDeviceSynchronize());
    launch_add(static_cast<int *>(memory), 2, nullptr);
    HIP(hipDeviceSynchronize());
    Block result{};
    HIP(hipMemcpy(&result, memory, BYTES, hipMemcpyDefault));
    EXPECT(result == block + 2);
}

static void device_memory()
{
    void *memory = nullptr;
    hipPitchedPtr volume{};
    size_t pitch = 0;

    HIP(hipExtMallocWithFlags(&memory, BYTES, hipDeviceMallocDefault));
    use(memory);
    HIP(hipFree(memory));
    HIP(hipMallocPitch(&memory, &pitch, ROW, ROWS));
    use(memory);
    HIP(hipMemAllocPitch(&memory, &pitch, ROW, ROWS, 4));
    use(memory);
    HIP(hipMalloc3D(&volume, {ROW, ROWS, 2}));
    use(volume.ptr);
    EXPECT(pitch >= ROW && volume.pitch >= ROW);
}

static void host_memory()
{
    alignas(4096) static Block own = fresh();
    Block before = own;
    void *memory = nullptr;
    unsigned flags = 0;

    HIP(hipHostMalloc(&memory, BYTES, hipHostMallocMapped));
    EXPECT(HIP(hipHostGetFlags(&flags, memory)) && (flags & hipHostMallocMapped));
    use(memory);
    HIP(hipHostFree(memory));
    HIP(hipHostAlloc(&memory, BYTES, 0));
    use(memory);
    HIP(hipFreeHost(memory));
    HIP(hipMallocHost(&memory, BYTES));
    use(memory);
    HIP(hipMemAllocHost(&memory, BYTES));
    use(memory);

    HIP(hipHostRegister(&own, BYTES, hipHostRegisterMapped));
    HIP(hipHostGetDevicePointer(&memory, &own, 0));
    launch_add(static_cast<int *>(memory), 4, nullptr);
    HIP(hipDeviceSynchronize());
    EXPECT(own == before + 4);
    HIP(hipHostUnregister(&own));
}

static void questions()
{
    int *data = on_device();
    hipPointerAttribute_t attributes{};
    hipPointer_attribute asked[] = {HIP_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *base = nullptr;
    void *answers[] = {&base};
    size_t size = 0;
    size_t total = 0;

    HIP(hipMemGetInfo(&size, &total));
    EXPECT(size <= total);
    EXPECT(HIP(hipMemGetAddressRange(&base, &size, data + 3)) && base == data && size == BYTES);
    EXPECT(HIP(hipMemPtrGetInfo(data, &size)) && size == BYTES);
    EXPECT(HIP(hipPointerGetAttributes(&attributes, data)) && attributes.devicePointer == data);
    EXPECT(HIP(hipPointerGetAttribute(&base, asked[0], data + 1)) && base == data + 1);
    EXPECT(HIP(hipDrvPointerGetAttributes(1, asked, answers, data + 2)) && base == data + 2);
#if SINCE(5, 7)
    unsigned enabled = 1;

    HIP(hipPointerSetAttribute(&enabled, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, data));
#endif
}

static void managed_memory()
{
    const size_t page = 4096;
    hipStream_t stream = new_stream();
    hipMemRangeAttribute asked = hipMemRangeAttributeReadMostly;
    Block *managed = nullptr;
    Block before = fresh();
    int answer = -1;
    void *answers[] = {&answer};
    size_t size = sizeof(answer);

    HIP(hipMallocManaged(&managed, page));
    *managed = before;
    HIP(hipMemAdvise(managed, page, hipMemAdviseSetReadMostly, 0));
    HIP(hipMemRangeGetAttribute(&answer, size, asked, managed, page));
    HIP(hipMemRangeGetAttributes(answers, &size, &asked, 1, managed, page));
    HIP(hipStreamAttachMemAsync(stream, managed, page, hipMemAttachSingle));
    HIP(hipMemPrefetchAsync(managed, page, 0, stream));
#if SINCE(7, 2)
    hipMemLocation device = {hipMemLocationTypeDevice, 0};

    HIP(hipMemAdvise_v2(managed, page, hipMemAdviseUnsetReadMostly, device));
    HIP(hipMemPrefetchAsync_v2(managed, page, device, 0, stream));
#endif
    launch_add(managed->words, 6, stream);
    HIP(hipStreamSynchronize(stream));
    EXPECT(*managed == before + 6);
    EXPECT(add_to_managed_variable(2) == 7);
}

void run(const char *)
{
    device_memory();
    host_memory();
    questions();
    managed_memory();
}

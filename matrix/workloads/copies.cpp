// Copies between linear memory and variables.
#include "matrix/workloads/support/workload.h"

static hipStream_t stream;

// `copy` takes the destination and the source.
template <typename Copy> static void to_device(Copy copy)
{
    Block block = fresh();
    int *to = on_device();

    EXPECT(HIP(copy(to, pinned(block))) && download(to) == block);
}

template <typename Copy> static void on_one_device(Copy copy)
{
    Block block = fresh();
    int *to = on_device();

    EXPECT(HIP(copy(to, on_device(block))) && download(to) == block);
}

template <typename Copy> static void to_host(Copy copy)
{
    Block block = fresh();
    Block *to = pinned();

    HIP(copy(to, on_device(block)));
    HIP(hipDeviceSynchronize());
    EXPECT(*to == block);
}

#define COPY(call) [&](void *to, void *from) { return call; }

static void linear()
{
    for (auto copy : FORMS(hipMemcpy))
        to_device(COPY(copy(to, from, BYTES, hipMemcpyHostToDevice)));
    for (auto copy : FORMS(hipMemcpyAsync))
        to_host(COPY(copy(to, from, BYTES, hipMemcpyDeviceToHost, stream)));
    on_one_device(COPY(hipMemcpyWithStream(to, from, BYTES, hipMemcpyDefault, stream)));
    to_device(COPY(hipMemcpyHtoD(to, from, BYTES)));
    to_device(COPY(hipMemcpyHtoDAsync(to, from, BYTES, stream)));
    on_one_device(COPY(hipMemcpyDtoD(to, from, BYTES)));
    on_one_device(COPY(hipMemcpyDtoDAsync(to, from, BYTES, stream)));
    to_host(COPY(hipMemcpyDtoH(to, from, BYTES)));
    to_host(COPY(hipMemcpyDtoHAsync(to, from, BYTES, stream)));
}

static const hip_Memcpy2D *upload_2d(void *to, const void *from)
{
    static hip_Memcpy2D copy;

    copy.dstMemoryType = hipMemoryTypeDevice;
    copy.dstDevice = to;
    copy.srcMemoryType = hipMemoryTypeHost;
    copy.srcHost = from;
    copy.dstPitch = copy.srcPitch = copy.WidthInBytes = ROW;
    copy.Height = ROWS;
    return &copy;
}

static void pitched()
{
    hipMemcpy3DParms box;
    HIP_MEMCPY3D driver;

    for (auto copy : FORMS(hipMemcpy2D))
        to_device(COPY(copy(to, ROW, from, ROW, ROW, ROWS, hipMemcpyHostToDevice)));
    for (auto copy : LATER_FORMS(hipMemcpy2DAsync))
        to_host(COPY(copy(to, ROW, from, ROW, ROW, ROWS, hipMemcpyDeviceToHost, stream)));
    to_device(COPY(hipMemcpyParam2D(upload_2d(to, from))));
    to_device(COPY(hipMemcpyParam2DAsync(upload_2d(to, from), stream)));
    to_device(COPY(hipDrvMemcpy2DUnaligned(upload_2d(to, from))));
    for (auto copy : FORMS(hipMemcpy3D))
        to_device(COPY(copy(&(box = copy_3d(to, from, hipMemcpyHostToDevice)))));
    for (auto copy : LATER_FORMS(hipMemcpy3DAsync))
        to_host(COPY(copy(&(box = copy_3d(to, from, hipMemcpyDeviceToHost)), stream)));
    on_one_device(COPY(hipDrvMemcpy3D(&(driver = driver_copy_3d(to, from)))));
    on_one_device(COPY(hipDrvMemcpy3DAsync(&(driver = driver_copy_3d(to, from)), stream)));
}

static void batches()
{
#if SINCE(7, 2)
    size_t size = BYTES;
    size_t failed = 0;

    to_device(
        COPY(hipMemcpyBatchAsync(&to, &from, &size, 1, nullptr, nullptr, 0, &failed, stream)));
    to_device([&](void *to, void *from) {
        hipMemcpy3DBatchOp copy{};

        copy.dst.type = copy.src.type = hipMemcpyOperandTypePointer;
        copy.dst.op.ptr = {to, ROW, ROWS / 2, {}};
        copy.src.op.ptr = {from, ROW, ROWS / 2, {}};
        copy.extent = {ROW, ROWS / 2, 2};
        copy.srcAccessOrder = hipMemcpySrcAccessOrderStream;
        return hipMemcpy3DBatchAsync(1, &copy, &failed, 0, stream);
    });
#endif
}

static void variables()
{
    Block *host = pinned();
    void *address = nullptr;
    size_t size = 0;

    for (auto copy : FORMS(hipMemcpyToSymbol)) {
        *host = fresh();
        HIP(copy(block_symbol, host, BYTES, 0, hipMemcpyHostToDevice));
        EXPECT(download_symbol() == *host);
    }
    for (auto copy : LATER_FORMS(hipMemcpyToSymbolAsync)) {
        *host = fresh();
        HIP(copy(block_symbol, host, BYTES, 0, hipMemcpyHostToDevice, stream));
        EXPECT(download_symbol() == *host);
    }
    for (auto copy : FORMS(hipMemcpyFromSymbol)) {
        int *to = on_device();

        HIP(copy(to, block_symbol, BYTES, 0, hipMemcpyDeviceToDevice));
        EXPECT(download(to) == *host);
    }
    for (auto copy : LATER_FORMS(hipMemcpyFromSymbolAsync)) {
        int *to = on_device();

        HIP(copy(to, block_symbol, BYTES, 0, hipMemcpyDeviceToDevice, stream));
        EXPECT(download(to) == *host);
    }
    EXPECT(HIP(hipGetSymbolSize(&size, block_symbol)) && size == BYTES);
    EXPECT(HIP(hipGetSymbolAddress(&address, block_symbol)) && download(address) == *host);
}

void run(const char *)
{
    stream = new_stream();
    linear();
    pitched();
    batches();
    variables();
}

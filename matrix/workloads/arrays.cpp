// Arrays, and copies to and from them.
#include "matrix/workloads/support/array.h"

// `call` copies `block` into the array `to`.
#define INTO(rows, call)                                                                           \
    do {                                                                                           \
        Block block = fresh();                                                                     \
        hipArray_t to = new_array(fresh(), rows);                                                  \
        EXPECT(HIP(call) && download_array(to, rows) == block);                                    \
    } while (0)

// `call` copies the array `from` into `to`, which `make` allocates.
#define OUT_OF(rows, make, call)                                                                   \
    do {                                                                                           \
        Block block = fresh();                                                                     \
        hipArray_t from = new_array(block, rows);                                                  \
        auto *to = make();                                                                         \
        EXPECT(HIP(call) && HIP(hipDeviceSynchronize()) && read(to) == block);                     \
    } while (0)

static Block read(const Block *host)
{
    return *host;
}

[[maybe_unused]] static Block read(const int *device)
{
    return download(device);
}

static void planes(hipStream_t stream)
{
    const hipMemcpyKind up = hipMemcpyHostToDevice;
    const hipMemcpyKind down = hipMemcpyDeviceToHost;

    for (auto copy : FORMS(hipMemcpy2DToArray))
        INTO(ROWS, copy(to, 0, 0, &block, ROW, ROW, ROWS, up));
    for (auto copy : LATER_FORMS(hipMemcpy2DToArrayAsync))
        INTO(ROWS, copy(to, 0, 0, pinned(block), ROW, ROW, ROWS, up, stream));
    for (auto copy : FORMS(hipMemcpy2DFromArray))
        OUT_OF(ROWS, pinned, copy(to, ROW, from, 0, 0, ROW, ROWS, down));
    for (auto copy : LATER_FORMS(hipMemcpy2DFromArrayAsync))
        OUT_OF(ROWS, pinned, copy(to, ROW, from, 0, 0, ROW, ROWS, down, stream));
#if SINCE(6, 4)
    INTO(ROWS, hipMemcpy2DArrayToArray(to, 0, 0, new_array(block), 0, 0, ROW, ROWS,
                                       hipMemcpyDeviceToDevice));
#endif
}

static void lines([[maybe_unused]] hipStream_t stream)
{
    INTO(1, hipMemcpyToArray(to, 0, 0, &block, BYTES, hipMemcpyHostToDevice));
    for (auto copy : LATER_FORMS(hipMemcpyFromArray))
        OUT_OF(1, pinned, copy(to, from, 0, 0, BYTES, hipMemcpyDeviceToHost));
    INTO(1, hipMemcpyHtoA(to, 0, &block, BYTES));
    OUT_OF(1, pinned, hipMemcpyAtoH(to, from, 0, BYTES));
#if SINCE(6, 4)
    INTO(1, hipMemcpyHtoAAsync(to, 0, pinned(block), BYTES, stream));
    INTO(1, hipMemcpyDtoA(to, 0, on_device(block), BYTES));
    INTO(1, hipMemcpyAtoA(to, 0, new_array(block, 1), 0, BYTES));
    OUT_OF(1, pinned, hipMemcpyAtoHAsync(to, from, 0, BYTES, stream));
    OUT_OF(1, on_device, hipMemcpyAtoD(to, from, 0, BYTES));
#endif
}

static void creation()
{
    HIP_ARRAY_DESCRIPTOR plane = {ROW_WORDS, ROWS, HIP_AD_FORMAT_SIGNED_INT32, 1};
    HIP_ARRAY3D_DESCRIPTOR volume = {ROW_WORDS, 2, 2, HIP_AD_FORMAT_SIGNED_INT32, 1, 0};
    hipChannelFormatDesc format = word_format();
    hipArray_t array = nullptr;

    HIP(hipMalloc3DArray(&array, &format, {ROW_WORDS, 2, 2}, 0));
    format = {};
    EXPECT(HIP(hipGetChannelDesc(&format, array)) && format.x == 32);
#if SINCE(5, 7)
    hipExtent extent{};
    unsigned flags;

    EXPECT(HIP(hipArrayGetInfo(&format, &extent, &flags, array)) && extent.depth == 2);
#endif
    HIP(hipFreeArray(array));

    HIP(hipArrayCreate(&array, &plane));
#if SINCE(5, 7)
    EXPECT(HIP(hipArrayGetDescriptor(&(plane = {}), array)) && plane.Height == ROWS);
#endif
    HIP(hipArrayDestroy(array));
    HIP(hipArray3DCreate(&array, &volume));
#if SINCE(5, 7)
    EXPECT(HIP(hipArray3DGetDescriptor(&(volume = {}), array)) && volume.Depth == 2);
#endif
}

static void mipmaps()
{
    HIP_ARRAY3D_DESCRIPTOR volume = {ROW_WORDS, ROWS, 0, HIP_AD_FORMAT_SIGNED_INT32, 1, 0};
    hipChannelFormatDesc format = word_format();
    hipMipmappedArray_t mipmap = nullptr;
    hipArrayMapInfo mapping{};
    hipArray_t level = nullptr;

    TRY(hipMallocMipmappedArray(&mipmap, &format, {ROW_WORDS, ROWS, 0}, 2, 0));
    TRY(hipGetMipmappedArrayLevel(&level, mipmap, 0));
    TRY(hipFreeMipmappedArray(mipmap));
    mipmap = nullptr;
    TRY(hipMipmappedArrayCreate(&mipmap, &volume, 2));
    TRY(hipMipmappedArrayGetLevel(&level, mipmap, 0));
    TRY(hipMipmappedArrayDestroy(mipmap));
    mapping.resource.array = new_array();
    TRY(hipMemMapArrayAsync(&mapping, 1, nullptr));
}

void run(const char *)
{
    require_images();

    hipStream_t stream = new_stream();
    planes(stream);
    lines(stream);
    creation();
    mipmaps();
}

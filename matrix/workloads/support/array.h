// Arrays that hold one block.
#pragma once

#include "matrix/workloads/support/workload.h"

inline hipChannelFormatDesc word_format()
{
    return hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindSigned);
}

inline void require_images()
{
    int supported = 0;

    HIP(hipDeviceGetAttribute(&supported, hipDeviceAttributeImageSupport, 0));
    if (!supported)
        skip();
}

// With one row, it is an array of one dimension.
inline hipArray_t new_array(const Block &block = fresh(), size_t rows = ROWS)
{
    hipChannelFormatDesc format = word_format();
    hipArray_t array = nullptr;

    HIP(hipMallocArray(&array, &format, WORDS / rows, rows == 1 ? 0 : rows, 0));
    HIP(hipMemcpy2DToArray(array, 0, 0, &block, BYTES / rows, BYTES / rows, rows,
                           hipMemcpyHostToDevice));
    return array;
}

inline Block download_array(hipArray_t array, size_t rows = ROWS)
{
    Block block{};

    HIP(hipDeviceSynchronize());
    HIP(hipMemcpy2DFromArray(&block, BYTES / rows, array, 0, 0, BYTES / rows, rows,
                             hipMemcpyDeviceToHost));
    return block;
}

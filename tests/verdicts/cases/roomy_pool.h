// Uploads more than it asked a pool for. HIP 5.7 accepts that, as the pool's block is larger.
#pragma once
#include "case.h"

namespace roomy_pool
{

void run(char **)
{
    hipStream_t stream;
    int *values;
    HIP(hipStreamCreate(&stream));
    HIP(hipMallocAsync(reinterpret_cast<void **>(&values), 4096, stream));
    HIP(hipFreeAsync(values, stream));
    HIP(hipStreamSynchronize(stream));
    HIP(hipMallocAsync(reinterpret_cast<void **>(&values), 4000, stream));
    HIP(hipStreamSynchronize(stream));
    HIP(hipMemcpy(values, ramp(1010, 1).data(), 4040, hipMemcpyHostToDevice));
    EXPECT(download(values, 4) == ramp(4, 1));
}

} // namespace roomy_pool

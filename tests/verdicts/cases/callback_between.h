// A correct program: a stream downloads values, a host callback doubles them, and the stream
// uploads them again for a second kernel.
#pragma once
#include "case.h"

namespace callback_between
{

__global__ void add(int *data, int value)
{
    data[threadIdx.x] += value;
}
static void twice(hipStream_t, hipError_t, void *values)
{
    for (int i = 0; i < 64; i++)
        static_cast<int *>(values)[i] *= 2;
}

void run(char **)
{
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    int *data = upload(ramp(64, 0)), *host = pinned_array<int>(64);
    add<<<1, 64, 0, stream>>>(data, 1);
    HIP(hipMemcpyAsync(host, data, 256, hipMemcpyDeviceToHost, stream));
    HIP(hipStreamAddCallback(stream, twice, host, 0));
    HIP(hipMemcpyAsync(data, host, 256, hipMemcpyHostToDevice, stream));
    add<<<1, 64, 0, stream>>>(data, 1);
    HIP(hipDeviceSynchronize());
    EXPECT(download(data, 64)[9] == 21);
}

} // namespace callback_between

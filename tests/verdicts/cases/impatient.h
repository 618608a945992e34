// Asks again and again whether a kernel has ended, which spins until the CPU raises a flag.
// Correct, and as RCCL's tests wait.
#pragma once
#include "case.h"

namespace impatient
{

__global__ void await_flag(const volatile int *flag, int *seen)
{
    while (!*flag) {
    }
    *seen = *flag;
}

void run(char **)
{
    volatile int *flag = pinned_array<int>(1);
    int *seen = device_array<int>(1);
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    *flag = 0;
    await_flag<<<1, 64, 0, stream>>>(flag, seen);
    for (int i = 0; i < 100000; i++)
        EXPECT(hipStreamQuery(stream) == hipErrorNotReady);
    *flag = 7;
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(seen, 1)[0] == 7);
}

} // namespace impatient

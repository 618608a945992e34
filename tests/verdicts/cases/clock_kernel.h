// Times a loop with clock64() and downloads the timing. Correct: any duration is acceptable.
#pragma once
#include "case.h"

namespace clock_kernel
{

__global__ void timed(int *x, long long *ticks)
{
    long long start = clock64();
    for (int i = 0; i < 100; i++)
        x[threadIdx.x] = x[threadIdx.x] * 3 % 7;
    if (threadIdx.x == 0)
        *ticks = clock64() - start;
}
void run(char **)
{
    long long *ticks = device_array<long long>(1);
    timed<<<1, 64>>>(upload(ramp(64, 0)), ticks);
    EXPECT(download(ticks, 1)[0] >= 0);
}

} // namespace clock_kernel

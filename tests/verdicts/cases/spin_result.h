// A kernel writes results to pinned memory and raises a flag; the CPU spins on the flag, reads the
// results and clears them. Correct: the flag follows a system-wide fence.
#pragma once
#include "case.h"

namespace spin_result
{

__global__ void solve(int *out, volatile int *flag, int step)
{
    out[threadIdx.x] = threadIdx.x + step;
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        *flag = 1;
}
void run(char **)
{
    int *out = pinned_array<int>(64);
    volatile int *flag = pinned_array<int>(1);
    for (int step = 0; step < 5; step++) {
        *flag = 0;
        solve<<<1, 64>>>(out, flag, step);
        while (!*flag) {
        }
        for (int i = 0; i < 64; i++)
            EXPECT(out[i] == i + step);
        memset(out, 0, 64 * sizeof(int));
    }
    HIP(hipDeviceSynchronize());
}

} // namespace spin_result

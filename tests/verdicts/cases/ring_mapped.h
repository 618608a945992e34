// Double buffering in one pinned allocation: the CPU fills one half while a kernel reads the other.
// Correct: an event is waited for before a half is filled again.
#pragma once
#include "case.h"

namespace ring_mapped
{

__global__ void twice(const int *in, int *out)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    out[i] = 2 * in[i];
}
void run(char **arguments)
{
    const int n = (*arguments ? atoi(*arguments) : 4096) * 256, batches = 6; // KiB per half
    int *ring = pinned_array<int>(2 * n), *out = device_array<int>(batches * n);
    hipEvent_t done[2];
    for (auto &e : done)
        HIP(hipEventCreate(&e));
    for (int b = 0; b < batches; b++) {
        int *half = ring + b % 2 * n;
        if (b >= 2)
            HIP(hipEventSynchronize(done[b % 2]));
        for (int i = 0; i < n; i++)
            half[i] = b * n + i;
        twice<<<n / 256, 256>>>(half, out + b * n);
        HIP(hipEventRecord(done[b % 2]));
    }
    auto got = download(out, batches * n);
    for (int i = 0; i < batches * n; i++)
        EXPECT(got[i] == 2 * i);
}

} // namespace ring_mapped

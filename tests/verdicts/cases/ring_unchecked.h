// A kernel produces 8 batches into the two halves of one pinned ring; the CPU reads each batch
// while the next is produced. Correct: it waits for a batch's event before reading it.
// -DWRONG makes the first six batches wrong in every element.
#pragma once
#include "case.h"

namespace ring_unchecked
{

extern "C" __global__ void produce(int *out, int batch)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    out[i] = i + batch;
#ifdef WRONG
    if (batch < 6)
        out[i] = -1;
#endif
}
void run(char **)
{
    const int n = 4096, batches = 8;
    int *ring = pinned_array<int>(2 * n);
    hipEvent_t done[2];
    for (auto &e : done)
        HIP(hipEventCreate(&e));
    auto start = [&](int b) {
        produce<<<n / 256, 256>>>(ring + b % 2 * n, b);
        HIP(hipEventRecord(done[b % 2]));
    };
    start(0);
    for (int b = 0; b < batches; b++) {
        if (b + 1 < batches)
            start(b + 1);
        HIP(hipEventSynchronize(done[b % 2]));
        for (int i = 0; i < n; i++)
            EXPECT(ring[b % 2 * n + i] == i + b);
    }
}

} // namespace ring_unchecked

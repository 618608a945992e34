// Fills a 4 KiB managed array in four chunks, and launches an in-place kernel on each when it is
// full. Correct: the CPU never touches a chunk after its launch, and waits before it reads the
// results.
#pragma once
#include "case.h"

namespace chunks_in_place
{

__global__ void twice(int *x)
{
    x[threadIdx.x] *= 2;
}
void run(char **)
{
    const int n = 256, chunks = 4;
    int *x;
    HIP(hipMallocManaged(&x, chunks * n * sizeof(int)));
    for (int c = 0; c < chunks; c++) {
        for (int i = c * n; i < (c + 1) * n; i++)
            x[i] = i;
        twice<<<1, n>>>(x + c * n);
    }
    HIP(hipDeviceSynchronize());
    for (int i = 0; i < chunks * n; i++)
        EXPECT(x[i] == 2 * i);
}

} // namespace chunks_in_place

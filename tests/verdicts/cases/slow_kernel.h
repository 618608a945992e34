// Queues three kernels that each compute for a while and then update a managed array in place,
// and polls the stream. Correct: the CPU touches the array only before and after.
#pragma once
#include "case.h"
#include <unistd.h>

namespace slow_kernel
{

const int rounds = 2000000;
__host__ __device__ unsigned mix(unsigned v)
{
    for (int i = 0; i < rounds; i++)
        v = (v ^ v >> 7) * 5 + 1;
    return v;
}
extern "C" __global__ void step(unsigned *x)
{
    x[threadIdx.x] = mix(x[threadIdx.x]);
}
void run(char **)
{
    unsigned *x;
    HIP(hipMallocManaged(&x, 256));
    for (int i = 0; i < 64; i++)
        x[i] = i;
    for (int k = 0; k < 3; k++)
        step<<<1, 64>>>(x);
    while (hipStreamQuery(0) == hipErrorNotReady)
        usleep(10000);
    EXPECT(x[5] == mix(mix(mix(5))));
}

} // namespace slow_kernel

// Built with several values of AMOUNT, it gives modules that export one name.
#include <hip/hip_runtime.h>

#ifndef AMOUNT
#define AMOUNT 1
#endif

#ifdef WITH_GLOBAL
__device__ int bias;
#else
constexpr int bias = 0;
#endif

#ifdef OTHER_ARGUMENTS
extern "C" __global__ void add(int *values, long scale)
#else
extern "C" __global__ void add(int *values, int scale)
#endif
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += AMOUNT * scale + bias;
}

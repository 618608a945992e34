// Device code to load as a module. AMOUNT tells two builds apart.
#include <hip/hip_runtime.h>

#ifndef AMOUNT
#define AMOUNT 1
#endif

extern "C" __global__ void add(int *values, char small, long large)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += AMOUNT + small + static_cast<int>(large);
}

extern "C" __global__ void unused(int *values)
{
    *values = 0;
}

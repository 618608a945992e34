// A __device__ global is written and read, and no kernel is ever launched.
// The archive must still hold the global's code object.
#include "case.h"

__device__ int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};

__global__ void never_launched(int *out)
{
    *out = table[threadIdx.x];
}

int main()
{
    const int patch[2] = {50, 60};
    int seen[8] = {};
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(table), patch, sizeof patch, 4 * sizeof(int)));
    HIP(hipMemcpyFromSymbol(seen, HIP_SYMBOL(table), sizeof seen));
    const int expected[8] = {1, 2, 3, 4, 50, 60, 7, 8};
    EXPECT(std::memcmp(seen, expected, sizeof seen) == 0);
    return ok();
}

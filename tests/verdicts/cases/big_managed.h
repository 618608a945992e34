// Launches a tiny kernel N times on the start of a 1 GiB managed buffer, waiting after each. No
// race.
#pragma once
#include "case.h"

namespace big_managed
{

__global__ void inc(int *x)
{
    x[threadIdx.x]++;
}
void run(char **arguments)
{
    const int launches = *arguments ? atoi(*arguments) : 1000;
    int *x;
    HIP(hipMallocManaged(&x, 1ul << 30));
    memset(x, 0, 1ul << 30);
    for (int k = 0; k < launches; k++) {
        inc<<<1, 64>>>(x);
        HIP(hipDeviceSynchronize());
    }
    EXPECT(x[0] == launches);
}

} // namespace big_managed

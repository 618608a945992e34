// Resets the device while it has pinned memory that a kernel wrote, and starts again. Correct.
#pragma once
#include "case.h"

namespace device_reset
{

__global__ void store(int *to, int value)
{
    *to = value;
}

void run(char **)
{
    for (int round = 1; round <= 2; round++) {
        int *result = pinned_array<int>(1);
        store<<<1, 1>>>(result, round);
        HIP(hipDeviceSynchronize());
        EXPECT(*result == round);
        HIP(hipDeviceReset());
    }
}

} // namespace device_reset

// No copy at all: inputs and results pass through managed memory. Replay must still check them.
#include "case.h"

extern "C" __global__ void triple(int *values)
{
    values[threadIdx.x] *= 3;
#ifdef WRONG
    values[threadIdx.x] += threadIdx.x == 5;
#endif
}

int main()
{
    int *values = nullptr;
    HIP(hipMallocManaged(reinterpret_cast<void **>(&values), 64 * sizeof(int)));
    for (int i = 0; i < 64; i++)
        values[i] = i;
    triple<<<1, 64>>>(values);
    HIP(hipDeviceSynchronize());
    for (int i = 0; i < 64; i++)
        values[i] += 1;
    triple<<<1, 64>>>(values);
    HIP(hipDeviceSynchronize());
    for (int i = 0; i < 64; i++)
        EXPECT(values[i] == 9 * i + 3);
    return ok();
}

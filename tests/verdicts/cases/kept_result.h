// A set-up kernel stores the address of a managed result array in a device-side context; a later
// kernel writes the results through it. Correct: the program waits before it reads. -DWRONG writes
// -1.
#pragma once
#include "case.h"

namespace kept_result
{

struct Context {
    int *out;
};
extern "C" __global__ void setup(Context *c, int *out)
{
    c->out = out;
}
extern "C" __global__ void solve(Context *c)
{
    int i = blockIdx.x * 256 + threadIdx.x;
#ifdef WRONG
    c->out[i] = -1;
#else
    c->out[i] = i;
#endif
}
void run(char **arguments)
{
    const int n = (*arguments ? atoi(*arguments) : 2048) * 256; // KiB
    int *out;
    HIP(hipMallocManaged(&out, n * sizeof(int)));
    Context *c = device_array<Context>(1);
    setup<<<1, 1>>>(c, out);
    HIP(hipDeviceSynchronize());
    solve<<<n / 256, 256>>>(c);
    HIP(hipDeviceSynchronize());
    for (int i = 0; i < n; i++)
        EXPECT(out[i] == i);
    HIP(hipFree(out));
}

} // namespace kept_result

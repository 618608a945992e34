// Keeps the multiples of 3, taking output slots from an atomic counter.
// Correct: the order of the output is free, and the program sorts it before checking.
#pragma once
#include "case.h"
#include <algorithm>

namespace compaction
{

__global__ void keep(const int *in, int *out, int *count)
{
    int v = in[blockIdx.x * 256 + threadIdx.x];
    if (v % 3 == 0)
        out[atomicAdd(count, 1)] = v;
}
void run(char **)
{
    const int n = 1 << 18;
    int *out = device_array<int>(n), *count = upload(std::vector<int>{0});
    keep<<<n / 256, 256>>>(upload(ramp(n, 0)), out, count);
    auto got = download(out, download(count, 1)[0]);
    std::sort(got.begin(), got.end());
    for (size_t i = 0; i < got.size(); i++)
        EXPECT(got[i] == 3 * (int)i);
}

} // namespace compaction

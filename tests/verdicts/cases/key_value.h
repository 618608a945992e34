// Uploads 16 million {random 32-bit key, small value} pairs from pinned memory, and copies out the
// keys. Correct: it is plain data, with no pointer in it and no race.
#pragma once
#include "case.h"
#include <random>

namespace key_value
{

struct Pair {
    uint32_t key, value;
};
__global__ void keys(const Pair *in, uint32_t *out)
{
    size_t i = blockIdx.x * 256 + threadIdx.x;
    out[i] = in[i].key;
}
void run(char **)
{
    const size_t n = 16 << 20;
    std::mt19937 random;
    Pair *host = pinned_array<Pair>(n), *in = device_array<Pair>(n);
    uint32_t *out = device_array<uint32_t>(n);
    for (size_t i = 0; i < n; i++)
        host[i] = {uint32_t(random()), uint32_t(random() % 50000)};
    HIP(hipMemcpy(in, host, n * sizeof(Pair), hipMemcpyHostToDevice));
    keys<<<n / 256, 256>>>(in, out);
    auto got = download(out, n);
    for (size_t i = 0; i < n; i++)
        EXPECT(got[i] == host[i].key);
}

} // namespace key_value

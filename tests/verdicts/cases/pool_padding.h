// Uses and frees a scratch buffer from the stream-ordered pool, then downloads padded structs from
// the next allocation. Correct: every field is written, and the padding is never read.
#pragma once
#include "case.h"

namespace pool_padding
{

struct Hit {
    double distance;
    int id;
}; // 4 bytes of padding
__global__ void find(Hit *hits)
{
    hits[threadIdx.x].distance = threadIdx.x * 0.5;
    hits[threadIdx.x].id = threadIdx.x;
}
void run(char **)
{
    hipStream_t s;
    HIP(hipStreamCreate(&s));
    void *scratch, *hits;
    HIP(hipMallocAsync(&scratch, 4096, s));
    HIP(hipMemsetAsync(scratch, 1, 4096, s));
    HIP(hipFreeAsync(scratch, s));
    HIP(hipStreamSynchronize(s));
    HIP(hipMallocAsync(&hits, 4096, s));
    find<<<1, 256, 0, s>>>((Hit *)hits);
    HIP(hipStreamSynchronize(s));
    auto got = download((Hit *)hits, 256);
    for (int i = 0; i < 256; i++)
        EXPECT(got[i].id == i && got[i].distance == i * 0.5);
}

} // namespace pool_padding

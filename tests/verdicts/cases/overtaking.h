// Two streams take slots from one atomic counter, until the later launch has once come first.
// Correct: either order will do.
#pragma once
#include "case.h"

namespace overtaking
{

__global__ void take_slot(int *slots, int owner, int delay)
{
    for (volatile int turn = 0; turn < delay; turn = turn + 1) {
    }
    slots[1 + atomicAdd(slots, 1)] = owner;
}

void run(char **)
{
    hipStream_t early, late;
    HIP(hipStreamCreate(&early));
    HIP(hipStreamCreate(&late));
    for (int first = 1, delay = 20000; first != 2; delay += 20000) {
        int *slots = upload(std::vector<int>(3));
        take_slot<<<1, 1, 0, early>>>(slots, 1, delay);
        take_slot<<<1, 1, 0, late>>>(slots, 2, 0);
        first = download(slots, 3)[1];
    }
}

} // namespace overtaking

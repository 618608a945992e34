// A persistent kernel answers five requests that the CPU posts in pinned memory.
// Correct: each side waits for the other's volatile word, and the kernel then ends.
#pragma once
#include "case.h"

namespace persistent
{

__global__ void server(volatile int *request, volatile int *answer)
{
    for (int i = 1; i <= 5; i++) {
        while (*request != i) {
        }
        *answer = i;
        __threadfence_system();
    }
}
void run(char **)
{
    volatile int *request = pinned_array<int>(1), *answer = pinned_array<int>(1);
    *request = *answer = 0;
    server<<<1, 1>>>(request, answer);
    for (int i = 1; i <= 5; i++) {
        *request = i;
        while (*answer != i) {
        }
    }
    HIP(hipDeviceSynchronize());
}

} // namespace persistent

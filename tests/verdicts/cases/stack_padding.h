// Holds a secret on the stack, then passes a padded struct to a kernel and registers a malloc'ed
// buffer of which only one word is used. Correct: neither padding nor the unused bytes are read.
#pragma once
#include "case.h"

namespace stack_padding
{

struct Params {
    char mode;
    alignas(64) int n;
};
__global__ void use(Params p, int *x)
{
    *x = p.n + p.mode;
}
__attribute__((noinline)) void login(volatile char *heap)
{
    volatile char stack[16384];
    for (int i = 0; i < 16384; i++)
        stack[i] = "STACKSECRET_"[i % 12];
    for (int i = 0; i < 4096; i++)
        heap[i] = "HEAPSECRET__"[i % 12];
}
__attribute__((noinline)) void launch(int *x)
{
    Params p;
    p.mode = 1, p.n = 2;
    use<<<1, 1>>>(p, x);
}
void run(char **)
{
    int *host = (int *)malloc(4096), *x;
    HIP(hipHostRegister(host, 4096, 0));
    HIP(hipHostGetDevicePointer((void **)&x, host, 0));
    login((char *)host);
    launch(x);
    HIP(hipDeviceSynchronize());
    EXPECT(*host == 3);
}

} // namespace stack_padding

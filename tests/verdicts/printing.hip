// Many waves print at once. -DWRONG changes one message of 128, and -DMORE adds one.
#include "case.h"

extern "C" __global__ void report(const int *values)
{
    const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
    int value = values[item];
#ifdef WRONG
    value += item == 77;
#endif
#ifdef MORE
    if (item == 0)
        printf("more\n");
#endif
    printf("%s %d%% at %p, ", "item", value, values);
}

// With an argument, it never waits for the kernel.
int main(int argc, char **)
{
    printf("from the host\n");
    report<<<4, 32>>>(upload(ramp(128, 0)));
    if (argc == 1)
        HIP(hipDeviceSynchronize());
}

// Launches that differ from one another in one value each, often enough for all to become routine.
#include "case.h"

struct Triple {
    int items[3];
};

__global__ void ignore(void *, char, Triple)
{
}

int main()
{
    alignas(4096) static char memory[4096];
    hipStream_t stream;

    HIP(hipStreamCreate(&stream));
    for (int round = 0; round < 9; round++) {
        if (round == 8)
            HIP(hipHostRegister(memory, sizeof memory, hipHostRegisterDefault));
        for (int i = 0; i < 11; i++) {
            dim3 grid(1 + (i == 1), 1 + (i == 2), 1 + (i == 3));
            dim3 block(1 + (i == 4), 1 + (i == 5), 1 + (i == 6));

            ignore<<<grid, block, i == 7, i == 8 ? stream : nullptr>>>(memory, i == 9,
                                                                       {0, 0, i == 10});
        }
    }
    HIP(hipDeviceSynchronize());
    return ok();
}

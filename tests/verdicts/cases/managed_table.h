// Makes N small managed arrays, uploads a table of their addresses, and updates one per launch.
// Correct: it waits after every launch. With a second argument it passes each array directly,
// and waits once at the end.
#pragma once
#include "case.h"

namespace managed_table
{

__global__ void through(int **table, int k)
{
    table[k][threadIdx.x]++;
}
__global__ void direct(int *x)
{
    x[threadIdx.x]++;
}
void run(char **arguments)
{
    std::vector<int *> arrays(*arguments ? atoi(*arguments) : 1000);
    for (auto &x : arrays) {
        HIP(hipMallocManaged(&x, 256));
        memset(x, 0, 256);
    }
    int **table = *arguments && arguments[1] ? nullptr : upload(arrays);
    for (size_t k = 0; k < arrays.size(); k++) {
        if (table)
            through<<<1, 64>>>(table, k);
        else
            direct<<<1, 64>>>(arrays[k]);
        if (table)
            HIP(hipDeviceSynchronize());
    }
    HIP(hipDeviceSynchronize());
    for (int *x : arrays)
        EXPECT(x[63] == 1);
}

} // namespace managed_table

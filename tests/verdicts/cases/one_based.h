// Gives a kernel a base pointer shifted by the first index, as Fortran-style and sliced arrays do.
// Correct in practice: every access, x[1] to x[64], lies inside the allocation.
#pragma once
#include "case.h"

namespace one_based
{

__global__ void twice(int *x)
{
    x[threadIdx.x + 1] *= 2;
}
void run(char **)
{
    int *x = upload(ramp(64, 0));
    twice<<<1, 64>>>(x - 1);
    EXPECT(download(x, 64)[63] == 126);
}

} // namespace one_based

// A kernel prints its result with printf; the program also reads back its input. Correct.
// -DWRONG prints another sum.
#pragma once
#include "case.h"

namespace printf_only
{

extern "C" __global__ void show(const int *x)
{
    int sum = 0;
    for (int i = 0; i < 64; i++)
        sum += x[i];
#ifdef WRONG
    sum = -1;
#endif
    printf("sum %d\n", sum);
}
void run(char **)
{
    int *x = upload(ramp(64, 0));
    EXPECT(download(x, 64)[5] == 5);
    show<<<1, 1>>>(x);
    HIP(hipDeviceSynchronize());
}

} // namespace printf_only

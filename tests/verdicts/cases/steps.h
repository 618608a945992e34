// Runs 200 steps and downloads each. Correct. With an argument, it uses another increment from
// that step on, so that two runs really differ there.
#pragma once
#include "case.h"

namespace steps
{

__global__ void step(int *x, int by)
{
    x[blockIdx.x * 256 + threadIdx.x] += by;
}
void run(char **arguments)
{
    int change = *arguments ? atoi(*arguments) : 200, want = 0, *x = upload(ramp(1024, 0));
    for (int k = 0; k < 200; k++) {
        int by = k < change ? 1 : 7;
        step<<<4, 256>>>(x, by);
        EXPECT(download(x, 1024)[0] == (want += by));
    }
}

} // namespace steps

// The process is killed outright. All 300 launches and downloads must be in the archive.
#include "case.h"

#include <csignal>

__global__ void increment(int *values)
{
    values[threadIdx.x]++;
}

int main()
{
    int *values = upload(ramp(64, 0));
    for (int round = 1; round <= 300; round++) {
        increment<<<1, 64>>>(values);
        EXPECT(download(values, 64) == ramp(64, round));
    }
    std::raise(SIGKILL);
}

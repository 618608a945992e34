// A buggy program: work-items 1000 to 1023 write past the end of a 4000-byte allocation.
// Hardware lets this pass in silence. Replay with memory checking must name it.
#include "case.h"

extern "C" __global__ void fill_unguarded(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main()
{
    int *values = device_array<int>(1000);
    fill_unguarded<<<4, 256>>>(values);
    EXPECT(download(values, 1000) == std::vector<int>(1000, 1));
    return ok();
}

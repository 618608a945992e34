// The CPU rewrites pinned memory between launches, and the kernel reads it in place.
#include "case.h"

__global__ void accumulate(const int *in, int *total)
{
    total[threadIdx.x] += in[threadIdx.x];
}

int main()
{
    int *host = pinned_array<int>(64), *alias = nullptr;
    HIP(hipHostGetDevicePointer(reinterpret_cast<void **>(&alias), host, 0));
    int *total = upload(std::vector<int>(64, 0));
    for (int round = 1; round <= 4; round++) {
        for (int i = 0; i < 64; i++)
            host[i] = round * i;
        accumulate<<<1, 64>>>(alias, total);
        HIP(hipDeviceSynchronize());
    }
    std::vector<int> result = download(total, 64);
    for (int i = 0; i < 64; i++)
        EXPECT(result[i] == 10 * i);
    return ok();
}

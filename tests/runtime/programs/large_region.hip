// Changes a few words of host memory that is large enough for capture to compare it by hashes.
#include "case.h"

static const size_t count = (33 << 20) / sizeof(int) + 5, block = (64 << 10) / sizeof(int);

__global__ void copy_word(int *to, const int *from)
{
    *to = *from;
}

int main()
{
    int *host = pinned_array<int>(count), *device = upload(ramp(2, 0));
    auto kernel_finds = [&](size_t index, int value) {
        copy_word<<<1, 1>>>(device, host + index);
        HIP(hipDeviceSynchronize());
        EXPECT(download(device, 1)[0] == value);
    };

    std::memset(host, 0, count * sizeof(int));
    kernel_finds(0, 0);
    for (size_t index : {size_t(0), 7 * block - 1, 7 * block, count - 1}) {
        host[index] = 1;
        kernel_finds(index, 1);
    }

    // A copy in each direction shows capture a value, and the CPU then puts the old one back.
    host[9 * block] = 2;
    HIP(hipMemcpy(device + 1, host + 9 * block, sizeof(int), hipMemcpyHostToDevice));
    host[9 * block] = 0;
    kernel_finds(9 * block, 0);
    HIP(hipMemcpy(host + 11 * block, device + 1, sizeof(int), hipMemcpyDeviceToHost));
    host[11 * block] = 0;
    kernel_finds(11 * block, 0);

    copy_word<<<1, 1>>>(host + 13 * block, device + 1);
    HIP(hipDeviceSynchronize());
    EXPECT(host[13 * block] == 2);
    return ok();
}

// A benchmark, not a test. Each figure is the best of five runs over 16 million floats.
// It counts the processor time of all threads, so more cores do not flatter it.
#include "case.h"

#include <algorithm>
#include <ctime>

const int count = 16 << 20;

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

__attribute__((noinline)) static void native_saxpy(int n, float a, const float *x, float *y)
{
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

template <typename Work> static double best_seconds(Work work)
{
    double best = 1e9;
    for (int run = 0; run < 5; run++) {
        std::clock_t start = std::clock();
        work();
        HIP(hipDeviceSynchronize());
        best = std::min(best, double(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return best;
}

int main()
{
    const size_t bytes = count * sizeof(float);
    std::vector<float> host_x(count, 1), host_y(count, 2);
    float *x = upload(host_x), *y = upload(host_y);

    double native = best_seconds([&] { native_saxpy(count, 2, host_x.data(), host_y.data()); });
    double kernel = best_seconds([&] { saxpy<<<count / 256, 256>>>(count, 2, x, y); });
    EXPECT(download(y, count) == host_y);
    double fill = best_seconds([&] { HIP(hipMemset(x, 1, bytes)); });
    double copy = best_seconds([&] { HIP(hipMemcpy(y, x, bytes, hipMemcpyDeviceToDevice)); });
    std::printf("saxpy %.2f ns an element, %.1f times native\n", kernel * 1e9 / count,
                kernel / native);
    std::printf("hipMemset %.1f GB/s\n", bytes / fill / 1e9);
    std::printf("device-to-device copy %.1f GB/s\n", bytes / copy / 1e9);
}

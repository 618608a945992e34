// y = a * x + y: two uploads, one launch and one download.
// Built with -DWRONG --genco it is a faulty kernel for hrr-replay --replace-kernel.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" __global__ void saxpy(float a, const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
#ifdef WRONG
    if (i == 777)
        y[i] += 1000.0f;
#endif
}

static void check(hipError_t status)
{
    if (status != hipSuccess) {
        std::fprintf(stderr, "saxpy: %s\n", hipGetErrorString(status));
        std::exit(1);
    }
}

int main()
{
    const int n = 10000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n), y(n, 1.0f);
    for (int i = 0; i < n; i++)
        x[i] = i;

    float *device_x, *device_y;
    check(hipMalloc(&device_x, bytes));
    check(hipMalloc(&device_y, bytes));
    check(hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice));
    check(hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice));
    saxpy<<<(n + 255) / 256, 256>>>(2.0f, device_x, device_y, n);
    check(hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost));
    check(hipFree(device_x));
    check(hipFree(device_y));

    std::printf("y[9999] = %.0f\n", y[n - 1]);
}

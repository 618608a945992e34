// A benchmark, not a test. Each figure is the best of five runs.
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

const int side = 512, tile = 16;

__global__ void gemm(const float *a, const float *b, float *c)
{
    __shared__ float a_tile[tile][tile], b_tile[tile][tile];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
    float sum = 0;
    for (int first = 0; first < side; first += tile) {
        a_tile[y][x] = a[row * side + first + x];
        b_tile[y][x] = b[(first + y) * side + column];
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * side + column] = sum;
}

__attribute__((noinline)) static void native_gemm(const float *a, const float *b, float *c)
{
    std::fill_n(c, side * side, 0);
    for (int row = 0; row < side; row++) {
        for (int k = 0; k < side; k++)
            native_saxpy(side, a[row * side + k], &b[k * side], &c[row * side]);
    }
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
    double native_product =
        best_seconds([&] { native_gemm(host_x.data(), host_x.data(), host_y.data()); });
    double product =
        best_seconds([&] { gemm<<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(x, x, y); });
    EXPECT(download(y, count) == host_y);
    double fill = best_seconds([&] { HIP(hipMemset(x, 1, bytes)); });
    double copy = best_seconds([&] { HIP(hipMemcpy(y, x, bytes, hipMemcpyDeviceToDevice)); });
    std::printf("saxpy %.2f ns an element, %.1f times native\n", kernel * 1e9 / count,
                kernel / native);
    std::printf("GEMM %.2f ns a product, %.1f times native\n", product * 1e9 / side / side / side,
                product / native_product);
    std::printf("hipMemset %.1f GB/s\n", bytes / fill / 1e9);
    std::printf("device-to-device copy %.1f GB/s\n", bytes / copy / 1e9);
}

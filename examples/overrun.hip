// A program with a bug that hardware lets pass: `smooth` reads one value past its input.
// docs/debugging.md finds it, cuts it out and mends it. Build with -DFIXED for the mended kernel.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

extern "C" __global__ void scale(float *values, int count, float factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= factor;
}

extern "C" __global__ void smooth(const float *in, float *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
    int next = min(i + 1, count - 1);
#else
    int next = i + 1;
#endif
    if (i < count)
        out[i] = (in[i] + in[next]) / 2;
}

int main()
{
    const int count = 1000;
    const size_t size = count * sizeof(float);
    std::vector<float> values(count, 1);
    float *in = nullptr;
    float *out = nullptr;

    if (hipMalloc(&in, size) != hipSuccess || hipMalloc(&out, size) != hipSuccess ||
        hipMemcpy(in, values.data(), size, hipMemcpyHostToDevice) != hipSuccess)
        return 1;
    for (int round = 0; round < 3; round++)
        scale<<<4, 256>>>(in, count, 2);
    smooth<<<4, 256>>>(in, out, count);
    if (hipMemcpy(values.data(), out, size, hipMemcpyDeviceToHost) != hipSuccess)
        return 1;
    std::printf("first value %g\n", values[0]);
}

// The plainest job: upload, one launch, download.
// Built with -DWRONG --genco it is a faulty kernel for --replace-kernel.
#include "case.h"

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

int main()
{
    const int n = 10000;
    std::vector<float> x(n), y(n, 1.0f);
    for (int i = 0; i < n; i++)
        x[i] = i;
    float *dx = upload(x), *dy = upload(y);
    saxpy<<<(n + 255) / 256, 256>>>(2.0f, dx, dy, n);
    y = download(dy, n);
    for (int i = 0; i < n; i++)
        EXPECT(y[i] == 2.0f * i + 1.0f);
    HIP(hipFree(dx));
    HIP(hipFree(dy));
    return ok();
}

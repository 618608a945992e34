// Uses a little of everything that an archive can hold. The frozen archives are recordings of it.
#include "case.h"

#include <thread>

__device__ int bias = 5;

struct Job {
    int **table;
    int factor;
};

__global__ void combine(Job job, int *out)
{
    out[threadIdx.x] = job.table[0][threadIdx.x] * job.factor + job.table[1][threadIdx.x] + bias;
}

static void pitched()
{
    std::vector<int> rows = ramp(32, 0), back(32);
    size_t pitch;
    void *image;
    HIP(hipMallocPitch(&image, &pitch, 32, 4));
    HIP(hipMemcpy2D(image, pitch, rows.data(), 32, 32, 4, hipMemcpyHostToDevice));
    HIP(hipMemcpy2D(back.data(), 32, image, pitch, 32, 4, hipMemcpyDeviceToHost));
    EXPECT(back == rows);
    HIP(hipFree(image));
}

int main()
{
    hipDeviceProp_t properties;
    HIP(hipGetDeviceProperties(&properties, 0));
    EXPECT(hipSetDevice(99) != hipSuccess && hipGetLastError() != hipSuccess);

    int seven = 7;
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(bias), &seven, sizeof seven));
    Job job = {upload(std::vector<int *>{upload(ramp(16, 0)), upload(ramp(16, 100))}), 2};
    int *out = device_array<int>(16), *pinned = pinned_array<int>(16);
    combine<<<1, 16>>>(job, out);
    EXPECT(download(out, 16)[1] == 110);

    hipStream_t stream;
    hipEvent_t done;
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamCreate(&stream));
    HIP(hipEventCreate(&done));
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    job.factor = 3;
    combine<<<1, 16, 0, stream>>>(job, out);
    HIP(hipMemcpyAsync(pinned, out, 16 * sizeof(int), hipMemcpyDeviceToHost, stream));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipEventRecord(done, stream));
    HIP(hipEventSynchronize(done));
    EXPECT(pinned[1] == 111);

    int *mapped = pinned_array<int>(16);
    std::fill_n(mapped, 16, 0);
    combine<<<1, 16>>>(job, mapped);
    HIP(hipDeviceSynchronize());
    EXPECT(mapped[1] == 111);

    std::thread(pitched).join();
    return ok();
}

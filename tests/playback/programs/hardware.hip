// What programs do on users' machines.
#include "modes.h"

extern "C" __global__ void twice(int *values)
{
#ifdef WRONG
    values[threadIdx.x] *= 3;
#else
    values[threadIdx.x] *= 2;
#endif
}

// As one rank of a job does. It names its GPU in every way that it can.
static void last_gpu()
{
    int count = 0, device = -1;
    HIP(hipGetDeviceCount(&count));
    HIP(hipGetDevice(&device));
    int *result = pinned_array<int>(64);
    EXPECT(hipSetDevice(count) != hipSuccess);
    HIP(hipSetDevice(count - 1));
    HIP(hipGetDevice(&device));
    int *values = upload(ramp(64, 0)), *copy = device_array<int>(64);
    hipPointerAttribute_t attributes;
    HIP(hipPointerGetAttributes(&attributes, values));
    EXPECT(device == count - 1 && attributes.device == device);
    twice<<<1, 64>>>(values);
    HIP(hipMemcpyPeer(copy, device, values, device, 64 * sizeof(int)));
    HIP(hipMemcpy(result, copy, 64 * sizeof(int), hipMemcpyDeviceToHost));
    EXPECT(result[63] == 126);
}

// As PyTorch's item() does.
static void direct_read()
{
    hipDeviceProp_t device;
    HIP(hipGetDeviceProperties(&device, 0));
    int *values = upload(ramp(1, 21));
    twice<<<1, 1>>>(values);
    HIP(hipDeviceSynchronize());
    EXPECT((device.isLargeBar ? *values : download(values, 1)[0]) == 42);
}

static void pageable_argument()
{
    std::vector<int> values = ramp(1 << 18, 0);
    twice<<<1, 64>>>(values.data());
    HIP(hipDeviceSynchronize());
    EXPECT(values[63] == 126);
}

__global__ void clear_through(int **table)
{
    **table = 0;
}

static void pageable_behind_pointer()
{
    std::vector<int> values = ramp(4, 1);
    clear_through<<<1, 1>>>(upload(std::vector<int *>{values.data()}));
    HIP(hipDeviceSynchronize());
    EXPECT(values[0] == 0);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(last_gpu), MODE(direct_read), MODE(pageable_argument),
                      MODE(pageable_behind_pointer)});
}

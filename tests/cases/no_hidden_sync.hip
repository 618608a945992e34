// The kernel waits for a flag that the CPU sets only after queueing a download behind it.
// A recorder that synchronises the stream hangs here; so does a replay that loses the flag.
#include "case.h"

__global__ void wait_then_fill(const volatile int *flag, int *out)
{
    while (*flag == 0) {
    }
    out[threadIdx.x] = *flag + threadIdx.x;
}

int main()
{
    int *flag = pinned_array<int>(1), *result = pinned_array<int>(64), *out = device_array<int>(64);
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    *flag = 0;
    wait_then_fill<<<1, 64, 0, stream>>>(flag, out);
    HIP(hipMemcpyAsync(result, out, 64 * sizeof(int), hipMemcpyDeviceToHost, stream));
    __atomic_store_n(flag, 40, __ATOMIC_SEQ_CST);
    HIP(hipStreamSynchronize(stream));
    for (int i = 0; i < 64; i++)
        EXPECT(result[i] == 40 + i);
    return ok();
}

// One thread keeps filling the back half of a pinned buffer while kernels read only its front.
#pragma once
#include "case.h"

#include <atomic>
#include <thread>

namespace producer_thread
{

__global__ void take(const int *in, int *out)
{
    out[threadIdx.x] = in[threadIdx.x];
}

void run(char **)
{
    const size_t count = 8192;
    int *buffer = pinned_array<int>(count);
    int *out = device_array<int>(64);
    for (size_t i = 0; i < count; i++)
        buffer[i] = i;

    std::atomic<bool> done{false};
    std::thread producer([&] {
        volatile int *back = buffer + count / 2;
        for (int round = 0; !done; round++)
            for (size_t i = 0; i < count / 2; i++)
                back[i] = round;
    });
    for (int i = 0; i < 20; i++) {
        take<<<1, 64>>>(buffer, out);
        EXPECT(download(out, 64) == ramp(64, 0));
    }
    done = true;
    producer.join();
}

} // namespace producer_thread

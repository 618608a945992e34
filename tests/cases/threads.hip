// Four threads allocate and free at once, so addresses and handles are reused across threads.
// Each thread has its own current device where there are several.
#include "case.h"

#include <mutex>
#include <shared_mutex>
#include <thread>

// HIP may crash if a stream is destroyed while a call on the null stream looks at it.
static std::shared_mutex streams;

__global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
}

static void work(int id, int devices)
{
    HIP(hipSetDevice(id % devices));
    for (int round = 0; round < 25; round++) {
        std::shared_lock in_use(streams);
        hipStream_t stream;
        HIP(hipStreamCreate(&stream));
        int *values = upload(ramp(64, id * 1000));
        add<<<1, 64, 0, stream>>>(values, round);
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(values, 64) == ramp(64, id * 1000 + round));
        HIP(hipFree(values));
        in_use.unlock();
        const std::unique_lock alone(streams);
        HIP(hipStreamDestroy(stream));
    }
}

int main()
{
    int devices = 0;
    HIP(hipGetDeviceCount(&devices));
    std::vector<std::thread> workers;
    for (int id = 0; id < 4; id++)
        workers.emplace_back(work, id, devices);
    for (std::thread &worker : workers)
        worker.join();
    return ok();
}

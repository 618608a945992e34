// Uploads a block of which another thread keeps changing one counter. The program does not
// care which value the copy catches.
#pragma once
#include "case.h"

#include <atomic>
#include <thread>

namespace source_changes_during_upload
{

void run(char **)
{
    const size_t count = 1 << 20;
    std::vector<int> block = ramp(count, 0);
    int *device = device_array<int>(count);

    std::atomic<bool> done{false};
    std::thread ticker([&] {
        while (!done)
            __atomic_fetch_add(&block[0], 1, __ATOMIC_RELAXED);
    });
    for (int i = 0; i < 8; i++)
        HIP(hipMemcpy(device, block.data(), count * sizeof(int), hipMemcpyHostToDevice));
    done = true;
    ticker.join();

    EXPECT(download(device + 1, count - 1) == ramp(count - 1, 1));
}

} // namespace source_changes_during_upload

// Makes uploads that fail: from memory that cannot be read at all, or only in part, and to places
// that are too small.
#pragma once
#include "case.h"

#include <sys/mman.h>

namespace failed_upload
{

__device__ int small[4];

void run(char **)
{
    const size_t page = 4096;
    int *device = upload(ramp(64, 0));
    auto *host = static_cast<char *>(
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(host != MAP_FAILED && mprotect(host + page, page, PROT_NONE) == 0);
    for (const size_t offset : {size_t{0}, page / 2, page})
        EXPECT(hipMemcpy(device, host + offset, page, hipMemcpyHostToDevice) != hipSuccess);
    char *pinned;
    HIP(hipHostMalloc(&pinned, page));
    for (const char *source : {host, pinned}) {
        EXPECT(hipMemcpy(device, source, page, hipMemcpyHostToDevice) != hipSuccess);
        EXPECT(hipMemcpyAsync(device, source, page, hipMemcpyHostToDevice) != hipSuccess);
        EXPECT(hipMemcpy(nullptr, source, page, hipMemcpyHostToDevice) != hipSuccess);
        EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(small), source, page) != hipSuccess);
    }
    EXPECT(download(device, 64) == ramp(64, 0));
}

} // namespace failed_upload

// Reaches pinned memory by its distance from a device allocation, so that no pointer leads there.
// The argument says whether the kernel reads it or writes it. Correct.
#pragma once
#include "case.h"

namespace far_offset
{

extern "C" __global__ void move_far(int *base, ptrdiff_t from, ptrdiff_t to)
{
    base[to] = base[from];
#ifdef WRONG
    base[to] += 1;
#endif
}

void run(char **arguments)
{
    const bool writes = arguments[0][0] == 'w';
    int *device = upload(std::vector<int>{7}), *host = pinned_array<int>(1);
    const ptrdiff_t distance = host - device;
    *host = 9;
    move_far<<<1, 1>>>(device, writes ? 0 : distance, writes ? distance : 0);
    EXPECT(download(device, 1)[0] == *host);
}

} // namespace far_offset

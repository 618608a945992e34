// Gives kernels pointers to pinned memory that lie outside it, or at odd places. Correct.
#pragma once
#include "case.h"

namespace odd_pointers
{

struct __attribute__((packed)) Packed {
    char tag;
    int *pointer;
    int index;
};

__global__ void bump(Packed place)
{
    place.pointer[place.index] += 1;
}

__global__ void bump_through(const Packed *place)
{
    place->pointer[place->index] += 1;
}

void run(char **)
{
    const int count = 1024;
    for (const bool is_uploaded : {false, true}) {
        for (const int shift : {0, -1, -900, count, count + 100}) {
            int *values = pinned_array<int>(count);
            const Packed place = {0, values + shift, 5 - shift};
            values[5] = shift;
            if (is_uploaded)
                bump_through<<<1, 1>>>(upload(std::vector<Packed>{place}));
            else
                bump<<<1, 1>>>(place);
            HIP(hipDeviceSynchronize());
            EXPECT(values[5] == shift + 1);
        }
    }
}

} // namespace odd_pointers

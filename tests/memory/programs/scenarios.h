// What the programs here share.
#pragma once
#include "modes.h"

#include <unistd.h>

constexpr int count = 64;
constexpr size_t bytes = count * sizeof(int);

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking)
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline void put_ramp(int *values, int first)
{
    for (int i = 0; i < count; i++)
        values[i] = first + i;
}

inline bool is_ramp(const int *values, int first)
{
    return std::vector<int>(values, values + count) == ramp(count, first);
}

// The kernels of random_program.hip. Each adds a number to every byte, so that a wrong byte stays
// wrong through all later work.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdint>

constexpr unsigned group_size = 256;

__host__ __device__ inline uint8_t addend_of(unsigned launch)
{
    return launch * 37 % 255 + 1;
}

__host__ __device__ inline size_t item_count(size_t size)
{
    return size % sizeof(uint64_t) == 0 ? size / sizeof(uint64_t) : size;
}

__host__ __device__ inline uint64_t add_to_each_byte(uint64_t word, uint8_t addend)
{
    const uint64_t tops = 0x8080808080808080, addends = 0x0101010101010101 * addend;
    return ((word & ~tops) + (addends & ~tops)) ^ ((word ^ addends) & tops);
}

#ifdef WRONG
// The test overwrites these two numbers in the code object, so one build can spoil any launch.
#define PATCHED(name, marker)                                                                      \
    __device__ inline unsigned name()                                                              \
    {                                                                                              \
        unsigned launch;                                                                           \
        asm volatile("s_mov_b32 %0, " #marker : "=s"(launch));                                     \
        return launch;                                                                             \
    }
PATCHED(launch_with_a_wrong_byte, 0x5eed0001)
PATCHED(launch_that_writes_nothing, 0x5eed0002)
#endif

__device__ inline void add(const uint8_t *from, uint8_t *to, size_t size, unsigned launch)
{
    const size_t item = size_t{blockIdx.x} * group_size + threadIdx.x, count = item_count(size);
    if (item >= count)
        return;
    uint64_t value = count == size ? from[item] : reinterpret_cast<const uint64_t *>(from)[item];
    value = add_to_each_byte(value, addend_of(launch));
#ifdef WRONG
    if (launch == launch_that_writes_nothing())
        return;
    if (launch == launch_with_a_wrong_byte() && item == launch * 7919 % unsigned(count))
        value = (value & ~uint64_t{0xff}) | uint8_t(value + 1);
#endif
    if (count == size)
        to[item] = value;
    else
        reinterpret_cast<uint64_t *>(to)[item] = value;
}

extern "C" __global__ void add_directly(const uint8_t *from, uint8_t *to, size_t size,
                                        unsigned launch)
{
    add(from, to, size, launch);
}

struct Place {
    unsigned buffer;
    unsigned offset;
};

extern "C" __global__ void add_through(uint8_t *const *table, Place from, Place to, size_t size,
                                       unsigned launch)
{
    add(table[from.buffer] + from.offset, table[to.buffer] + to.offset, size, launch);
}

extern "C" __global__ void keep(uint8_t **entry, uint8_t *buffer)
{
    *entry = buffer;
}

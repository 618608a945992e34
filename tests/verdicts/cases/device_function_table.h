// A correct program: one kernel builds an object with virtual functions, and the next calls them.
#pragma once
#include "case.h"
#include <new>

namespace device_function_table
{

struct Shape {
    __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
    __device__ int area(int side) const override
    {
        return side * side;
    }
};
struct Strip : Shape {
    __device__ int area(int side) const override
    {
        return side;
    }
};

__global__ void build(void *place, bool square)
{
    if (square)
        new (place) Square;
    else
        new (place) Strip;
}
__global__ void measure(const Shape *shape, int *out)
{
    out[threadIdx.x] = shape->area(threadIdx.x);
}

void run(char **)
{
    char *place = device_array<char>(64);
    int *out = device_array<int>(64);
    build<<<1, 1>>>(place, true);
    measure<<<1, 64>>>(reinterpret_cast<Shape *>(place), out);
    EXPECT(download(out, 64)[9] == 81);
}

} // namespace device_function_table

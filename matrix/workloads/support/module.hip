// The code object that workloads load for themselves.
#include "matrix/workloads/support/images.h"

extern "C" {
__device__ int offset;
texture<int, 1, hipReadModeElementType> line;
texture<int, 2, hipReadModeElementType> plane;

__global__ void add(int *data, int value)
{
    data[threadIdx.x] += value + offset;
}

__global__ void fetch_plane(int *out)
{
    WITH_IMAGES(out[threadIdx.y * blockDim.x + threadIdx.x] =
                    tex2D(plane, threadIdx.x, threadIdx.y));
}

__global__ void fetch_line(int *out)
{
    WITH_IMAGES(out[threadIdx.x] = tex1Dfetch(line, static_cast<int>(threadIdx.x)));
}
}

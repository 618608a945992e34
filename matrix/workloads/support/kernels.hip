// The device code that every workload is linked to.
#include "matrix/workloads/support/images.h"
#include "matrix/workloads/support/workload.h"

// HIP has no type for a surface reference, though its compiler and runtime register them.
template <typename T, int dimensions> struct __attribute__((device_builtin_surface_type)) Surface {
    hipSurfaceObject_t object;
};

__device__ Block block;
__managed__ int managed_variable = 5;
texture<int, 1, hipReadModeElementType> line;
texture<int, 2, hipReadModeElementType> plane;
Surface<int, 2> surface_variable;

__global__ void add(int *data, int value)
{
    data[threadIdx.x] += value;
}

__global__ void add_managed(int value)
{
    managed_variable += value;
}

__global__ void from_line(int *out, hipTextureObject_t texture)
{
    WITH_IMAGES(out[threadIdx.x] = tex1Dfetch<int>(texture, static_cast<int>(threadIdx.x)));
}

__global__ void from_plane(int *out, hipTextureObject_t texture)
{
    WITH_IMAGES(out[threadIdx.y * ROW_WORDS + threadIdx.x] =
                    tex2D<int>(texture, threadIdx.x, threadIdx.y));
}

__global__ void from_line_reference(int *out)
{
    WITH_IMAGES(out[threadIdx.x] = tex1Dfetch(line, static_cast<int>(threadIdx.x)));
}

__global__ void from_plane_reference(int *out)
{
    WITH_IMAGES(out[threadIdx.y * ROW_WORDS + threadIdx.x] =
                    tex2D(plane, threadIdx.x, threadIdx.y));
}

__global__ void from_surface(int *out, hipSurfaceObject_t surface)
{
    WITH_IMAGES(surf2Dread(&out[threadIdx.y * ROW_WORDS + threadIdx.x], surface,
                           static_cast<int>(threadIdx.x * sizeof(int)),
                           static_cast<int>(threadIdx.y)));
}

#ifndef __HIP_DEVICE_COMPILE__
const void *const add_kernel = reinterpret_cast<const void *>(add);
const void *const block_symbol = &block;
const void *const surface_symbol = &surface_variable;
textureReference *const line_reference = &line;
textureReference *const plane_reference = &plane;
#endif

void launch_add(int *data, int value, hipStream_t stream)
{
    add<<<1, WORDS, 0, stream>>>(data, value);
}

int add_to_managed_variable(int value)
{
    add_managed<<<1, 1>>>(value);
    HIP(hipDeviceSynchronize());
    return managed_variable;
}

void fetch_line(int *out, hipTextureObject_t texture)
{
    from_line<<<1, WORDS>>>(out, texture);
}

void fetch_plane(int *out, hipTextureObject_t texture)
{
    from_plane<<<1, dim3(ROW_WORDS, ROWS)>>>(out, texture);
}

void fetch_line_reference(int *out)
{
    from_line_reference<<<1, WORDS>>>(out);
}

void fetch_plane_reference(int *out)
{
    from_plane_reference<<<1, dim3(ROW_WORDS, ROWS)>>>(out);
}

void read_surface(int *out, hipSurfaceObject_t surface)
{
    from_surface<<<1, dim3(ROW_WORDS, ROWS)>>>(out, surface);
}

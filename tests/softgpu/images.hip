// Arrays, textures and surfaces.
#include "modes.h"

const int width = 20, height = 6, depth = 3;

static std::vector<float> texels(int count)
{
    std::vector<int> numbers = ramp(count, 0);
    return {numbers.begin(), numbers.end()};
}

static hipResourceDesc flat_array()
{
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    hipResourceDesc resource = {};
    resource.resType = hipResourceTypeArray;
    HIP(hipMallocArray(&resource.res.array.array, &format, width, height, hipArrayDefault));
    HIP(hipMemcpy2DToArray(resource.res.array.array, 0, 0, texels(width * height).data(), width * 4,
                           width * 4, height, hipMemcpyHostToDevice));
    return resource;
}

static hipTextureObject_t texture_of(const hipResourceDesc &resource, hipTextureFilterMode filter)
{
    hipTextureDesc settings = {};
    hipTextureObject_t texture;
    settings.addressMode[0] = settings.addressMode[1] = settings.addressMode[2] =
        hipAddressModeClamp;
    settings.filterMode = filter;
    HIP(hipCreateTextureObject(&texture, &resource, &settings, nullptr));
    return texture;
}

__global__ void sample_2d(float *out, hipTextureObject_t texture, float shift)
{
    out[threadIdx.y * width + threadIdx.x] =
        tex2D<float>(texture, threadIdx.x + shift, threadIdx.y + 0.5f);
}

static std::vector<float> sampled(hipTextureObject_t texture, float shift)
{
    float *out = device_array<float>(width * height);
    sample_2d<<<1, dim3(width, height)>>>(out, texture, shift);
    std::vector<float> result = download(out, width * height);
    HIP(hipDestroyTextureObject(texture));
    return result;
}

static void nearest()
{
    EXPECT(sampled(texture_of(flat_array(), hipFilterModePoint), 0.5f) == texels(width * height));
}

static void filtered()
{
    std::vector<float> result = sampled(texture_of(flat_array(), hipFilterModeLinear), 1.0f);
    for (int i = 0; i < width * height; i++)
        EXPECT(result[i] == (i % width == width - 1 ? i : i + 0.5f));
}

static void pitched()
{
    hipResourceDesc resource = {};
    auto &plane = resource.res.pitch2D;
    resource.resType = hipResourceTypePitch2D;
    plane.desc = hipCreateChannelDesc<float>();
    plane.width = width;
    plane.height = height;
    HIP(hipMallocPitch(&plane.devPtr, &plane.pitchInBytes, width * 4, height));
    HIP(hipMemcpy2D(plane.devPtr, plane.pitchInBytes, texels(width * height).data(), width * 4,
                    width * 4, height, hipMemcpyHostToDevice));
    EXPECT(sampled(texture_of(resource, hipFilterModePoint), 0.5f) == texels(width * height));
}

__global__ void fetch_1d(float *out, hipTextureObject_t texture)
{
    out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}

static void buffer()
{
    hipResourceDesc resource = {};
    float *out = device_array<float>(100);
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {upload(texels(100)), hipCreateChannelDesc<float>(), 400};
    fetch_1d<<<1, 100>>>(out, texture_of(resource, hipFilterModePoint));
    EXPECT(download(out, 100) == texels(100));
}

__global__ void sample_3d(float *out, hipTextureObject_t texture)
{
    out[(threadIdx.z * height + threadIdx.y) * width + threadIdx.x] =
        tex3D<float>(texture, threadIdx.x + 0.5f, threadIdx.y + 0.5f, threadIdx.z + 0.5f);
}

static void volume()
{
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    std::vector<float> values = texels(width * height * depth);
    hipResourceDesc resource = {};
    hipMemcpy3DParms copy = {};
    float *out = device_array<float>(values.size());
    copy.extent = make_hipExtent(width, height, depth);
    HIP(hipMalloc3DArray(&copy.dstArray, &format, copy.extent, 0));
    copy.srcPtr = make_hipPitchedPtr(values.data(), width * 4, width, height);
    copy.kind = hipMemcpyHostToDevice;
    HIP(hipMemcpy3D(&copy));
    resource.resType = hipResourceTypeArray;
    resource.res.array.array = copy.dstArray;
    sample_3d<<<1, dim3(width, height, depth)>>>(out, texture_of(resource, hipFilterModePoint));
    EXPECT(download(out, values.size()) == values);
}

__global__ void negate(hipSurfaceObject_t surface)
{
    float value;
    surf2Dread(&value, surface, threadIdx.x * 4, threadIdx.y);
    surf2Dwrite(-value, surface, threadIdx.x * 4, threadIdx.y);
}

static void surface()
{
    hipResourceDesc resource = flat_array();
    hipSurfaceObject_t object;
    std::vector<float> result(width * height);
    HIP(hipCreateSurfaceObject(&object, &resource));
    negate<<<1, dim3(width, height)>>>(object);
    HIP(hipMemcpy2DFromArray(result.data(), width * 4, resource.res.array.array, 0, 0, width * 4,
                             height, hipMemcpyDeviceToHost));
    for (int i = 0; i < width * height; i++)
        EXPECT(result[i] == -i);
}

__global__ void sample_colour(float4 *out, hipTextureObject_t texture)
{
    *out = tex2D<float4>(texture, 0.5f, 0.5f);
}

static void srgb()
{
    const uchar4 pixel = {0, 128, 255, 128};
    hipChannelFormatDesc format = hipCreateChannelDesc<uchar4>();
    hipResourceDesc resource = {};
    hipTextureDesc settings = {};
    hipTextureObject_t texture;
    float4 *out = device_array<float4>(1);
    resource.resType = hipResourceTypeArray;
    HIP(hipMallocArray(&resource.res.array.array, &format, 1, 1, hipArrayDefault));
    HIP(hipMemcpy2DToArray(resource.res.array.array, 0, 0, &pixel, 4, 4, 1, hipMemcpyHostToDevice));
    settings.readMode = hipReadModeNormalizedFloat;
    settings.sRGB = 1;
    HIP(hipCreateTextureObject(&texture, &resource, &settings, nullptr));
    sample_colour<<<1, 1>>>(out, texture);
    float4 colour = download(out, 1)[0];
    EXPECT(colour.x == 0 && colour.y > 0.2158f && colour.y < 0.2159f && colour.z == 1);
    EXPECT(colour.w == 128 / 255.0f);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(nearest), MODE(filtered), MODE(pitched), MODE(buffer), MODE(volume),
                      MODE(surface), MODE(srgb)});
}

// Texture and surface objects.
#include "matrix/workloads/support/array.h"

static void runtime_texture()
{
    Block block = fresh();
    int *out = on_device();
    hipResourceDesc resource{};
    hipTextureDesc sampling{};
    hipResourceViewDesc view{};
    hipTextureObject_t texture = nullptr;

    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {on_device(block), word_format(), BYTES};
    HIP(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    fetch_line(out, texture);
    EXPECT(download(out) == block);
    HIP(hipGetTextureObjectResourceDesc(&(resource = {}), texture));
    EXPECT(resource.res.linear.sizeInBytes == BYTES);
    HIP(hipGetTextureObjectTextureDesc(&sampling, texture));
    HIP(hipGetTextureObjectResourceViewDesc(&view, texture));
    HIP(hipDestroyTextureObject(texture));
}

static void driver_texture()
{
    Block block = fresh();
    int *out = on_device();
    HIP_RESOURCE_DESC resource{};
    HIP_TEXTURE_DESC sampling{};
    HIP_RESOURCE_VIEW_DESC view{};
    hipTextureObject_t texture = nullptr;

    resource.resType = HIP_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = new_array(block);
    sampling.flags = HIP_TRSF_READ_AS_INTEGER;
    HIP(hipTexObjectCreate(&texture, &resource, &sampling, nullptr));
    fetch_plane(out, texture);
    EXPECT(download(out) == block);
    HIP(hipTexObjectGetResourceDesc(&resource, texture));
    HIP(hipTexObjectGetTextureDesc(&sampling, texture));
    HIP(hipTexObjectGetResourceViewDesc(&view, texture));
    HIP(hipTexObjectDestroy(texture));
}

static void surface()
{
    Block block = fresh();
    int *out = on_device();
    hipResourceDesc resource{};
    hipSurfaceObject_t object = nullptr;

    resource.resType = hipResourceTypeArray;
    resource.res.array.array = new_array(block);
    HIP(hipCreateSurfaceObject(&object, &resource));
    read_surface(out, object);
    // HIP 5.2 refuses to allocate an array for surfaces, and does not read a plain one as it is.
    EXPECT(download(out) == block || !SINCE(5, 7));
    HIP(hipDestroySurfaceObject(object));
}

void run(const char *)
{
    require_images();
    runtime_texture();
    driver_texture();
    surface();
}

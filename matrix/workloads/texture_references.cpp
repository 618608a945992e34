// Texture references: structs of the program's that the runtime knows by address.
#include "matrix/workloads/support/array.h"

// `call` binds `block` to the reference that `fetch` reads.
#define BIND(fetch, call)                                                                          \
    do {                                                                                           \
        Block block = fresh();                                                                     \
        int *out = on_device();                                                                    \
        if (HIP(call))                                                                             \
            fetch(out);                                                                            \
        EXPECT(download(out) == block);                                                            \
    } while (0)

static size_t pitch;

static void *pitched(const Block &block)
{
    void *memory = nullptr;

    HIP(hipMallocPitch(&memory, &pitch, ROW, ROWS));
    HIP(hipMemcpy2D(memory, pitch, &block, ROW, ROW, ROWS, hipMemcpyHostToDevice));
    return memory;
}

static void binding()
{
    const textureReference *found = nullptr;
    hipChannelFormatDesc format = word_format();
    void *memory = nullptr;
    size_t offset = 0;

    BIND(fetch_line_reference,
         hipBindTexture(&offset, line_reference, on_device(block), &format, BYTES));
    HIP(hipGetTextureAlignmentOffset(&offset, line_reference));
    HIP(hipUnbindTexture(line_reference));
    BIND(fetch_plane_reference,
         (memory = pitched(block),
          hipBindTexture2D(&offset, plane_reference, memory, &format, ROW_WORDS, ROWS, pitch)));
    BIND(fetch_plane_reference, hipBindTextureToArray(plane_reference, new_array(block), &format));
    TRY(hipBindTextureToMipmappedArray(plane_reference, nullptr, &format));
    TRY(hipGetTextureReference(&found, plane_reference));
}

// The driver's calls take only the references of a module that the program loaded.
struct Fetcher {
    textureReference *reference = nullptr;
    hipFunction_t function = nullptr;
    unsigned rows;

    Fetcher(hipModule_t module, const char *texture, const char *kernel, unsigned height)
        : rows(height)
    {
        HIP(hipModuleGetTexRef(&reference, module, texture));
        HIP(hipModuleGetFunction(&function, module, kernel));
        HIP(hipTexRefSetFormat(reference, HIP_AD_FORMAT_SIGNED_INT32, 1));
        HIP(hipTexRefSetFlags(reference, HIP_TRSF_READ_AS_INTEGER));
    }

    void operator()(int *out) const
    {
        void *arguments[] = {&out};

        HIP(hipModuleLaunchKernel(function, 1, 1, 1, WORDS / rows, rows, 1, 0, nullptr, arguments,
                                  nullptr));
    }
};

static void driver_binding(const Fetcher &line, const Fetcher &plane)
{
    HIP_ARRAY_DESCRIPTOR shape = {ROW_WORDS, ROWS, HIP_AD_FORMAT_SIGNED_INT32, 1};
    hipMipmappedArray_t mipmap = nullptr;
    void *memory = nullptr;
    size_t offset = 0;

    BIND(line, hipTexRefSetAddress(&offset, line.reference, on_device(block), BYTES));
    HIP(hipTexRefGetAddress(&memory, line.reference));
    BIND(plane,
         (memory = pitched(block), hipTexRefSetAddress2D(plane.reference, &shape, memory, pitch)));
    BIND(plane, hipTexRefSetArray(plane.reference, new_array(block), HIP_TRSA_OVERRIDE_FORMAT));
#if SINCE(6, 4)
    hipArray_t array = nullptr;

    HIP(hipTexRefGetArray(&array, plane.reference));
    TRY(hipTexRefGetMipMappedArray(&mipmap, plane.reference));
#endif
    TRY(hipTexRefSetMipmappedArray(plane.reference, mipmap, HIP_TRSA_OVERRIDE_FORMAT));
}

static void settings(textureReference *reference)
{
    hipTextureAddressMode address = hipAddressModeWrap;
    hipTextureFilterMode filter = hipFilterModePoint;
    hipArray_Format format;
    float colour[4] = {1, 2, 3, 4};
    float least = 0;
    float most = 0;
    unsigned flags;
    int number = 0;

    HIP(hipTexRefSetAddressMode(reference, 0, hipAddressModeClamp));
    EXPECT(HIP(hipTexRefGetAddressMode(&address, reference, 0)) && address == hipAddressModeClamp);
    HIP(hipTexRefSetFilterMode(reference, hipFilterModeLinear));
    EXPECT(HIP(hipTexRefGetFilterMode(&filter, reference)) && filter == hipFilterModeLinear);
    HIP(hipTexRefSetFormat(reference, HIP_AD_FORMAT_FLOAT, 2));
    EXPECT(HIP(hipTexRefGetFormat(&format, &number, reference)) && number == 2);
    HIP(hipTexRefGetFlags(&flags, reference));
    HIP(hipTexRefSetMaxAnisotropy(reference, 4));
    TRY(hipTexRefGetMaxAnisotropy(&number, reference));
    HIP(hipTexRefSetMipmapFilterMode(reference, hipFilterModeLinear));
    TRY(hipTexRefGetMipmapFilterMode(&filter, reference));
    HIP(hipTexRefSetMipmapLevelBias(reference, 0.5F));
    TRY(hipTexRefGetMipmapLevelBias(&least, reference));
    HIP(hipTexRefSetMipmapLevelClamp(reference, 1, 2));
    TRY(hipTexRefGetMipmapLevelClamp(&least, &most, reference));
    TRY(hipTexRefSetBorderColor(reference, colour));
#if SINCE(6, 4)
    TRY(hipTexRefGetBorderColor(colour, reference));
#endif
}

void run(const char *)
{
    hipModule_t module = nullptr;

    require_images();
    binding();
    HIP(hipModuleLoad(&module, built_path("module.co")));

    Fetcher line(module, "line", "fetch_line", 1);
    Fetcher plane(module, "plane", "fetch_plane", ROWS);
    driver_binding(line, plane);
    settings(line.reference);
}

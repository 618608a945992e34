// The ways of loading and launching a kernel. The arguments of a mode are files of module.hip.
#include "modes.h"
#include "read_file.h"

#include <hip/hip_ext.h>

constexpr int count = 256;

__device__ int offset;

__global__ void shift(int *values, int amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount + offset;
}

static hipFunction_t find_add(hipModule_t module)
{
    hipFunction_t function;
    HIP(hipModuleGetFunction(&function, module, "add"));
    return function;
}

static hipModule_t load(const char *path)
{
    hipModule_t module;
    HIP(hipModuleLoad(&module, path));
    return module;
}

static void launch(hipFunction_t function, int *values, int scale)
{
    void *arguments[] = {&values, &scale};
    HIP(hipModuleLaunchKernel(function, 4, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
}

static void legacy(char **)
{
    int *values = upload(ramp(count, 0));
    int amount = 7;
    HIP(hipConfigureCall(dim3(4), dim3(64), 0, nullptr));
    HIP(hipSetupArgument(&values, sizeof values, 0));
    HIP(hipSetupArgument(&amount, sizeof amount, sizeof values));
    HIP(hipLaunchByPtr(reinterpret_cast<const void *>(shift)));
    EXPECT(download(values, count) == ramp(count, 7));
}

// The grid is in work-items, the arguments are packed, and the launch records its own events.
static void extended(char **files)
{
    struct {
        int *values;
        int scale;
    } packed = {upload(ramp(count * 64, 0)), 3};
    size_t size = sizeof packed;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipEvent_t start, stop;
    float milliseconds;
    HIP(hipEventCreate(&start));
    HIP(hipEventCreate(&stop));
    HIP(hipExtModuleLaunchKernel(find_add(load(files[0])), count, 1, 1, 64, 1, 1, 0, nullptr,
                                 nullptr, extra, start, stop, 0));
    HIP(hipEventSynchronize(stop));
    HIP(hipEventElapsedTime(&milliseconds, start, stop));
    std::vector<int> values = download(packed.values, count * 64);
    EXPECT(values[count - 1] == count + 2 && values[count] == count);
}

// Each image is overwritten once loaded, and the handles of unloaded modules come round again.
static void one_name(char **files)
{
    int *values = upload(ramp(count, 0));
    for (int round = 1; round <= 3; round++) {
        hipModule_t modules[2];
        hipFunction_t functions[2];
        for (int i = 0; i < 2; i++) {
            std::vector<char> image = read_file(files[(i + round) % 2]);
            HIP(hipModuleLoadData(&modules[i], image.data()));
            functions[i] = find_add(modules[i]);
            std::fill(image.begin(), image.end(), 0);
        }
        launch(functions[round % 2], values, 1);
        launch(functions[1 - round % 2], values, 10);
        EXPECT(download(values, count) == ramp(count, round * 1001));
        for (hipModule_t module : modules)
            HIP(hipModuleUnload(module));
    }
}

static void module_global(char **files)
{
    int *values = upload(ramp(count, 0));
    hipModule_t module = load(files[0]);
    hipDeviceptr_t bias;
    size_t size;
    int value = 40;
    HIP(hipModuleGetGlobal(&bias, &size, module, "bias"));
    HIP(hipMemcpyHtoD(bias, &value, size));
    launch(find_add(module), values, 2);
    EXPECT(download(values, count) == ramp(count, 42));
}

static void two_devices(char **)
{
    for (int device : {1, 0}) {
        int value = 100 * (device + 1);
        HIP(hipSetDevice(device));
        HIP(hipMemcpyToSymbol(HIP_SYMBOL(offset), &value, sizeof value));
    }
    for (int device : {0, 1}) {
        int value = 0;
        HIP(hipSetDevice(device));
        int *values = upload(ramp(count, 0));
        shift<<<4, 64>>>(values, 1);
        HIP(hipMemcpyFromSymbol(&value, HIP_SYMBOL(offset), sizeof value));
        EXPECT(value == 100 * (device + 1));
        EXPECT(download(values, count) == ramp(count, value + 1));
    }
}

static void asks_about_all(char **)
{
    int devices = 0;
    hipDeviceProp_t properties;
    HIP(hipGetDeviceCount(&devices));
    for (int device = 0; device < devices; device++)
        HIP(hipGetDeviceProperties(&properties, device));
    legacy(nullptr);
}

static void by_symbol(char **)
{
#if HIP_VERSION_MAJOR >= 6
    int *values = upload(ramp(count, 0));
    hipFunction_t function;
    HIP(hipGetFuncBySymbol(&function, reinterpret_cast<const void *>(shift)));
    launch(function, values, 5);
    shift<<<4, 64>>>(values, 6);
    EXPECT(download(values, count) == ramp(count, 11));
#endif
}

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {{"legacy", legacy},
                     {"extended", extended},
                     {"one-name", one_name},
                     {"module-global", module_global},
                     {"two-devices", two_devices},
                     {"asks-about-all", asks_about_all},
                     {"by-symbol", by_symbol}});
}

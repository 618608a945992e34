// Code that the program loads itself: modules and libraries.
#include "matrix/workloads/support/workload.h"

// hip_ext.h needs a HIP compiler in some releases, and gives these C++ linkage before HIP 6.1.
#if SINCE(6, 4)
extern "C" {
#endif
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, size_t, hipStream_t, void **, void **, hipEvent_t,
                                    hipEvent_t, uint32_t);
hipError_t hipHccModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, size_t, hipStream_t, void **, void **, hipEvent_t,
                                    hipEvent_t);
#if SINCE(6, 4)
}
#endif

static hipFunction_t add_of(hipModule_t module)
{
    hipFunction_t function = nullptr;

    HIP(hipModuleGetFunction(&function, module, "add"));
    return function;
}

static void use(hipFunction_t function)
{
    LAUNCH(hipModuleLaunchKernel(function, 1, 1, 1, WORDS, 1, 1, 0, nullptr, addition.arguments,
                                 nullptr));
}

static void loading()
{
    hipModule_t module = nullptr;
    hipJitOption option{};
    void *value = nullptr;

    HIP(hipModuleLoadData(&module, built_file("module.co")));
    use(add_of(module));
    HIP(hipModuleUnload(module));
    HIP(hipModuleLoadDataEx(&module, built_file("module.co"), 1, &option, &value));
    use(add_of(module));
#if SINCE(7, 2)
    unsigned count = 0;

    HIP(hipModuleLoadFatBinary(&module, built_file("module.co")));
    use(add_of(module));
    EXPECT(HIP(hipModuleGetFunctionCount(&count, module)) && count == 3);
#endif
}

static hipError_t launch_packed(hipFunction_t function, Addition &addition)
{
    size_t size = sizeof(addition.data) + sizeof(addition.value);
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &addition.data, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &size, HIP_LAUNCH_PARAM_END};

    return hipExtModuleLaunchKernel(function, WORDS, 1, 1, WORDS, 1, 1, 0, nullptr, nullptr, extra,
                                    new_event(), new_event(), 0);
}

static void launches(hipFunction_t function)
{
    LAUNCH(launch_packed(function, addition));
    LAUNCH(hipHccModuleLaunchKernel(function, WORDS, 1, 1, WORDS, 1, 1, 0, nullptr,
                                    addition.arguments, nullptr, nullptr, nullptr));
#if SINCE(5, 7)
    LAUNCH(hipModuleLaunchCooperativeKernel(function, 1, 1, 1, WORDS, 1, 1, 0, nullptr,
                                            addition.arguments));
#endif
#if SINCE(7, 2)
    hipLaunchAttribute cooperative{};
    HIP_LAUNCH_CONFIG config = {1, 1, 1, WORDS, 1, 1, 0, nullptr, &cooperative, 1};

    cooperative.id = hipLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    LAUNCH(hipDrvLaunchKernelEx(&config, function, addition.arguments, nullptr));
#endif
}

static void questions(hipFunction_t function)
{
    int blocks = 0;
    int size = 0;

    HIP(hipFuncGetAttribute(&size, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    EXPECT(std::strcmp(hipKernelNameRef(function), "add") == 0);
    HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, WORDS, 0));
    HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, WORDS, 0,
                                                                    0));
    HIP(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &size, function, 0, 0));
    HIP(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&blocks, &size, function, 0, 0, 0));
    EXPECT(blocks > 0 && size >= WORDS);
}

static void global(hipModule_t module)
{
    Addition addition(1);
    void *offset = nullptr;
    size_t size = 0;

    EXPECT(HIP(hipModuleGetGlobal(&offset, &size, module, "offset")) && size == sizeof(int));
    HIP(hipMemsetD32(offset, 1, 1));
    EXPECT(HIP(launch_packed(add_of(module), addition)) && addition.done(2));
}

static void libraries()
{
#if SINCE(7, 2)
    hipLibrary_t library = nullptr;
    hipLibrary_t owner = nullptr;
    hipJitOption *no_options = nullptr;
    hipLibraryOption *no_library_options = nullptr;
    hipKernel_t kernels[3] = {};
    const char *name = "";
    unsigned count = 0;

    HIP(hipLibraryLoadFromFile(&library, built_path("module.co"), no_options, nullptr, 0,
                               no_library_options, nullptr, 0));
    EXPECT(HIP(hipLibraryGetKernelCount(&count, library)) && count == 3);
    HIP(hipLibraryEnumerateKernels(kernels, 3, library));
    EXPECT(HIP(hipKernelGetLibrary(&owner, kernels[1])) && owner == library);
    HIP(hipLibraryUnload(library));

    HIP(hipLibraryLoadData(&library, built_file("module.co"), no_options, nullptr, 0,
                           no_library_options, nullptr, 0));
    HIP(hipLibraryGetKernel(kernels, library, "add"));
    EXPECT(HIP(hipKernelGetName(&name, kernels[0])) && std::strcmp(name, "add") == 0);
    use(reinterpret_cast<hipFunction_t>(kernels[0]));
#endif
}

void run(const char *)
{
    hipModule_t module = nullptr;

    HIP(hipModuleLoad(&module, built_path("module.co")));
    launches(add_of(module));
    questions(add_of(module));
    global(module);
    loading();
    libraries();
}

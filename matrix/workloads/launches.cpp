// Launching the program's own kernels, and asking about them.
#include "matrix/workloads/support/workload.h"

static hipError_t launch_the_old_way(Addition &addition, hipStream_t stream)
{
    HIP(hipConfigureCall(dim3(1), dim3(WORDS), 0, stream));
    HIP(hipSetupArgument(&addition.data, sizeof(addition.data), 0));
    HIP(hipSetupArgument(&addition.value, sizeof(addition.value), sizeof(addition.data)));
    return hipLaunchByPtr(add_kernel);
}

static void launches(hipStream_t stream)
{
    const dim3 grid(1);
    const dim3 block(WORDS);

    LAUNCH((launch_add(addition.data, addition.value, stream), hipGetLastError()));
    for (auto launch : FORMS(hipLaunchKernel))
        LAUNCH(launch(add_kernel, grid, block, addition.arguments, 0, stream));
    for (auto launch : FORMS(hipLaunchCooperativeKernel))
        LAUNCH(launch(add_kernel, grid, block, addition.arguments, 0, stream));
    LAUNCH(hipExtLaunchKernel(add_kernel, grid, block, addition.arguments, 0, stream, new_event(),
                              new_event(), 0));
    LAUNCH(launch_the_old_way(addition, stream));
#if SINCE(6, 4)
    hipFunction_t function = nullptr;

    HIP(hipGetFuncBySymbol(&function, add_kernel));
    LAUNCH(hipModuleLaunchKernel(function, 1, 1, 1, WORDS, 1, 1, 0, stream, addition.arguments,
                                 nullptr));
#endif
#if SINCE(7, 2)
    hipLaunchAttribute cooperative{};
    hipLaunchConfig_t config = {grid, block, 0, stream, &cooperative, 1};

    cooperative.id = hipLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    LAUNCH(hipLaunchKernelExC(&config, add_kernel, addition.arguments));
#endif
}

static void questions(hipStream_t stream)
{
    hipFuncAttributes attributes{};
    int blocks = 0;
    int size = 0;

    HIP(hipFuncGetAttributes(&attributes, add_kernel));
    EXPECT(attributes.maxThreadsPerBlock >= WORDS);
    HIP(hipFuncSetAttribute(add_kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 1024));
    HIP(hipFuncSetCacheConfig(add_kernel, hipFuncCachePreferNone));
    HIP(hipFuncSetSharedMemConfig(add_kernel, hipSharedMemBankSizeDefault));
    EXPECT(hipKernelNameRefByPtr(add_kernel, stream) != nullptr);
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_kernel, WORDS, 0));
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, add_kernel, WORDS, 0, 0));
    HIP(hipOccupancyMaxPotentialBlockSize(&blocks, &size, add_kernel, 0, 0));
    EXPECT(blocks > 0 && size >= WORDS);
#if SINCE(7, 2)
    size_t bytes = 0;

    HIP(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, add_kernel, 1, WORDS));
#endif
}

void run(const char *)
{
    hipStream_t stream = new_stream();

    launches(stream);
    questions(stream);
}

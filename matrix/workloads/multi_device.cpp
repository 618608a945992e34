// Launches that span devices, which replay refuses. Their results are not read, since a replay
// that goes on without them would then end as diverged.
#include "matrix/workloads/support/workload.h"

void run(const char *)
{
    hipStream_t stream = new_stream();

    for (bool cooperative : {true, false}) {
        Addition addition(3);
        hipLaunchParams launch = {
            const_cast<void *>(add_kernel), dim3(1), dim3(WORDS), addition.arguments, 0, stream};

        HIP(cooperative ? hipLaunchCooperativeKernelMultiDevice(&launch, 1, 0)
                        : hipExtLaunchMultiKernelMultiDevice(&launch, 1, 0));
        HIP(hipStreamSynchronize(stream));
    }
#if SINCE(5, 7)
    Addition addition(4);
    hipModule_t module = nullptr;
    hipFunctionLaunchParams launch = {nullptr, 1, 1, 1, WORDS, 1, 1, 0, stream, addition.arguments};

    HIP(hipModuleLoad(&module, built_path("module.co")));
    HIP(hipModuleGetFunction(&launch.function, module, "add"));
    HIP(hipModuleLaunchCooperativeKernelMultiDevice(&launch, 1, 0));
    HIP(hipStreamSynchronize(stream));
#endif
}

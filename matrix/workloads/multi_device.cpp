// Launches that span devices, which replay refuses.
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
}

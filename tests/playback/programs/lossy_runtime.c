/* A runtime with a bug: what LOSSY names is left undone, or spoiled. */
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool is_lossy(const char *function)
{
    const char *name = getenv("LOSSY");

    return name && strcmp(name, function) == 0;
}

hipError_t hipLaunchKernel(const void *function_address, dim3 numBlocks, dim3 dimBlocks,
                           void **args, size_t sharedMemBytes, hipStream_t stream)
{
    if (is_lossy(__func__))
        return hipSuccess;
    if (is_lossy("half_of_each_block"))
        dimBlocks.x /= 2;
    return REAL(hipLaunchKernel)(function_address, numBlocks, dimBlocks, args, sharedMemBytes,
                                 stream);
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream)
{
    return is_lossy(__func__) ? hipSuccess : REAL(hipGraphLaunch)(graphExec, stream);
}

hipError_t hipMemset(void *dst, int value, size_t sizeBytes)
{
    return is_lossy(__func__) ? hipSuccess : REAL(hipMemset)(dst, value, sizeBytes);
}

/* Only uploads of 64 words are spoiled. */
hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind)
{
    hipError_t status = REAL(hipMemcpy)(dst, src, sizeBytes, kind);

    if (is_lossy(__func__) && kind == hipMemcpyHostToDevice && sizeBytes == 64 * sizeof(int))
        REAL(hipMemset)(dst, 1, 1);
    return status;
}

/* A library that links HIP, for a program that does not. */
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

const char *linked(void)
{
    return hipGetErrorName(hipErrorOutOfMemory);
}

const char *by_next(void)
{
    const char *(*name)(hipError_t) =
        (const char *(*)(hipError_t))dlsym(RTLD_NEXT, "hipGetErrorName");

    return name ? name(hipErrorOutOfMemory) : "not found";
}

/* Only a lookup in this library's own scope finds it. */
const char *by_own_scope(void)
{
    return dlsym(RTLD_DEFAULT, "linked") ? linked() : "not found";
}

/* Only this library's own run path leads to it. */
const char *by_origin(void)
{
    return dlopen("libneighbour.so", RTLD_NOW) ? linked() : "not found";
}

/* Never called: a test gives this import a name that hrr does not know. */
hipError_t stop_profiler(void)
{
    return hipProfilerStop();
}

/* Preloaded below the recorder, it makes the real runtime's device seem to need a wider pitch. */
#include <dlfcn.h>
#include <stddef.h>

int hipMallocPitch(void **memory, size_t *pitch, size_t width, size_t height);

int hipMallocPitch(void **memory, size_t *pitch, size_t width, size_t height)
{
    int (*real)(void **, size_t *, size_t, size_t);
    *(void **)&real = dlsym(RTLD_NEXT, "hipMallocPitch");
    return real(memory, pitch, width + 1000, height);
}

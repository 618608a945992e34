/* A library that calls a function which every runtime lacks, and may bring its own version. */
#include <stddef.h>

int hipExternalMemoryGetMappedMipmappedArray(void *array, void *memory, const void *description);

#ifdef OWN_VERSION
int hipExternalMemoryGetMappedMipmappedArray(void *array, void *memory, const void *description)
{
    return array || memory || description ? 1 : 0;
}
#endif

const char *linked(void)
{
    int status = hipExternalMemoryGetMappedMipmappedArray(NULL, NULL, NULL);

    return status == 0 ? "its own" : status == 801 ? "not supported" : "wrong";
}

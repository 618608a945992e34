/* Reaches HIP as Python and JIT compilers do: a private dlopen, then dlsym. Nothing is linked.
 * Usage: dlopen_client LIBRARY */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *hip = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!hip)
        return 64;
    int (*allocate)(void **, size_t) = (int (*)(void **, size_t))dlsym(hip, "hipMalloc");
    int (*copy)(void *, const void *, size_t, int) =
        (int (*)(void *, const void *, size_t, int))dlsym(hip, "hipMemcpy");
    if (!allocate || !copy || dlsym(hip, "hipNoSuchFunction"))
        return 70;

    char sent[256], received[256] = {0};
    for (int i = 0; i < 256; i++)
        sent[i] = (char)(i * 7);
    void *device = NULL;
    if (allocate(&device, sizeof sent) || copy(device, sent, sizeof sent, 1) ||
        copy(received, device, sizeof sent, 2) || memcmp(sent, received, sizeof sent) != 0)
        return 70;
    puts("ok");
    return 0;
}

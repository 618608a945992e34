// OpenGL, and the memory and semaphores of other APIs. With none of those, these calls fail.
#include "matrix/workloads/support/workload.h"

#if SINCE(5, 7)
#include <hip/hip_gl_interop.h>
#endif

static void graphics()
{
    const unsigned texture_2d = 0x0de1;
    hipGraphicsResource_t resource = nullptr;
    unsigned count = 0;
    int device = 0;

    TRY(hipGLGetDevices(&count, &device, 1, hipGLDeviceListAll));
    TRY(hipGraphicsGLRegisterBuffer(&resource, 1, 0));
    TRY(hipGraphicsGLRegisterImage(&resource, 1, texture_2d, 0));
}

static void imports()
{
    hipExternalMemoryHandleDesc memory_source{};
    hipExternalSemaphoreHandleDesc semaphore_source{};
    hipExternalMemory_t memory = nullptr;
    hipExternalSemaphore_t semaphore = nullptr;

    memory_source.type = hipExternalMemoryHandleTypeOpaqueFd;
    memory_source.handle.fd = -1;
    memory_source.size = BYTES;
    TRY(hipImportExternalMemory(&memory, &memory_source));
    semaphore_source.type = hipExternalSemaphoreHandleTypeOpaqueFd;
    semaphore_source.handle.fd = -1;
    TRY(hipImportExternalSemaphore(&semaphore, &semaphore_source));
}

void run(const char *)
{
    EXPECT(download(on_device(Addition::before)) == Addition::before);
    graphics();
    imports();
}

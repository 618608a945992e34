// Linking device code at run time.
#include "matrix/workloads/support/workload.h"

#include <string>
#include <sys/mman.h>
#include <unistd.h>

#if SINCE(6, 4)
// The linker takes only SPIR-V, which Debian's comgr is built not to translate. So no link that has
// an input can be finished, and this module may as well be empty.
static uint32_t spirv[] = {
    0x07230203, 0x00010000, 0, 1, 0, // the header
    0x00020011, 4,                   // OpCapability Addresses
    0x00020011, 5,                   // OpCapability Linkage
    0x00020011, 6,                   // OpCapability Kernel
    0x0003000e, 2,          2,       // OpMemoryModel Physical64 OpenCL
};

static void link_nothing()
{
    hipLinkState_t link = nullptr;
    void *image = nullptr;
    size_t size = 0;

    HIP(hipLinkCreate(0, nullptr, nullptr, &link));
    EXPECT(HIP(hipLinkComplete(link, &image, &size)) && size > 0);
    HIP(hipLinkDestroy(link));
}

static void add_inputs()
{
    int file = memfd_create("module.spv", 0);
    std::string path = "/proc/self/fd/" + std::to_string(file);
    hipLinkState_t link = nullptr;

    EXPECT(write(file, spirv, sizeof(spirv)) == sizeof(spirv));
    HIP(hipLinkCreate(0, nullptr, nullptr, &link));
    HIP(hipLinkAddData(link, hipJitInputSpirv, spirv, sizeof(spirv), "module", 0, nullptr,
                       nullptr));
    HIP(hipLinkAddFile(link, hipJitInputSpirv, path.c_str(), 0, nullptr, nullptr));
    HIP(hipLinkDestroy(link));
}
#endif

void run(const char *)
{
#if SINCE(6, 4)
    EXPECT(download(on_device(Addition::before)) == Addition::before);
    link_nothing();
    add_inputs();
#else
    skip();
#endif
}

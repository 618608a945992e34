// Uses what a test then changes in the headers and manifest. Usage: upgraded plain|skipped|bound
#include <hip/hip_runtime_api.h>

#include <cstring>

int main(int argc, char **argv)
{
    int *device = nullptr;
    hipMemcpy3DParms copy{};
    int value = 0;
    bool failed = argc != 2 || hipMalloc(&device, sizeof(value)) != hipSuccess;

    for (int i = 0; !failed && i < 2; i++) {
        if (std::strcmp(argv[1], "skipped") == 0)
            failed |= hipDestroyExternalMemory(nullptr) == hipSuccess;
        else if (std::strcmp(argv[1], "bound") == 0)
            failed |=
                hipMemsetD8(device, 1, sizeof(value)) != hipSuccess || hipInit(0) != hipSuccess;
    }
    failed |= hipMemsetD32(device, 7, 1) != hipSuccess;
    copy.dstPtr = {&value, sizeof(value), sizeof(value), 1};
    copy.srcPtr = {device, sizeof(value), sizeof(value), 1};
    copy.extent = {sizeof(value), 1, 1};
    copy.kind = hipMemcpyDeviceToHost;
    failed |= hipMemcpy3D(&copy) != hipSuccess;
    return failed || value != 7 ? 1 : 0;
}

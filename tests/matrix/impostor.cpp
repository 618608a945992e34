// Stands in for a workload, and makes each mistake that the runner should see.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

int main()
{
    int *unread = nullptr;
    int *read = nullptr;
    int value = 0;
    bool failed = false;

    if (std::getenv("IMPOSTOR_FAILS")) {
        std::fputs("wrong <&\"\x1b> result\n", stderr);
        return 3;
    }
    failed |= hipMalloc(&unread, sizeof(int)) != hipSuccess;
    failed |= hipMalloc(&read, sizeof(int)) != hipSuccess;
    failed |= hipMemsetD8(unread, 1, sizeof(int)) != hipSuccess;
    failed |= hipMemsetD32(read, 2, 1) != hipSuccess;
    failed |= hipMemcpyDtoH(&value, read, sizeof(int)) != hipSuccess;
    failed |= hipDeviceCanAccessPeer(&value, 0, 0) != hipSuccess;
    failed |= hipDeviceGet(&value, -1) == hipSuccess;
    if (std::getenv("IMPOSTOR_IS_REFUSED")) {
        failed |= hipStreamAddCallback(
                      nullptr, [](hipStream_t, hipError_t, void *) {}, nullptr, 0) != hipSuccess;
        failed |= hipDeviceSynchronize() != hipSuccess;
    }
    return failed ? 1 : 0;
}

// The program recovers from errors. Recording must keep them, and must not disturb
// the last error, errno, or a call that is handed a null pointer.
#include "case.h"

#include <cerrno>

int main()
{
    void *huge = nullptr;
    EXPECT(hipMalloc(&huge, size_t{1} << 50) == hipErrorOutOfMemory);
    EXPECT(hipPeekAtLastError() == hipErrorOutOfMemory);
    EXPECT(hipGetLastError() == hipErrorOutOfMemory);
    EXPECT(hipGetLastError() == hipSuccess);

    int *values = upload(ramp(16, 0));
    EXPECT(hipMemcpy(values, nullptr, 64, hipMemcpyHostToDevice) == hipErrorInvalidValue);
    EXPECT(hipGetDevice(nullptr) == hipErrorInvalidValue);
    (void)hipGetLastError();

    int device = -1;
    errno = EDOM;
    for (int i = 0; i < 200000; i++)
        HIP(hipGetDevice(&device));
    EXPECT(errno == EDOM);
    EXPECT(download(values, 16) == ramp(16, 0));
    return ok();
}

// A host callback cannot be replayed: capture warns once, and replay refuses it by name.
#include "case.h"

static void count(hipStream_t, hipError_t, void *calls)
{
    ++*static_cast<int *>(calls);
}

int main()
{
    int calls = 0, *values = upload(ramp(16, 0));
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    for (int i = 0; i < 3; i++)
        HIP(hipStreamAddCallback(stream, count, &calls, 0));
    HIP(hipStreamSynchronize(stream));
    EXPECT(calls == 3);
    EXPECT(download(values, 16) == ramp(16, 0));
    return ok();
}

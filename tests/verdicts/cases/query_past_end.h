// Asks about the address just past an allocation, as code does that classifies an end iterator.
#pragma once
#include "case.h"

namespace query_past_end
{

void run(char **)
{
    const size_t count = 250;
    int *first = upload(ramp(count, 0));

    // Either answer is acceptable to the program: it only must not be told that this is `first`.
    hipPointerAttribute_t answer = {};
    hipError_t status = hipPointerGetAttributes(&answer, first + count);
    EXPECT(status != hipSuccess || answer.devicePointer != first);

    EXPECT(download(first, count) == ramp(count, 0));
    HIP(hipFree(first));
}

} // namespace query_past_end

// Queues N 4-byte downloads, each followed by its own event, then waits for the events in turn.
// Correct: each value is read after its event.
#pragma once
#include "case.h"

namespace many_events
{

void run(char **arguments)
{
    const int n = *arguments ? atoi(*arguments) : 20000;
    int *from = upload(ramp(n, 0)), *to = pinned_array<int>(n);
    hipStream_t s;
    HIP(hipStreamCreate(&s));
    std::vector<hipEvent_t> done(n);
    for (int i = 0; i < n; i++) {
        HIP(hipEventCreateWithFlags(&done[i], hipEventDisableTiming));
        HIP(hipMemcpyAsync(to + i, from + i, 4, hipMemcpyDeviceToHost, s));
        HIP(hipEventRecord(done[i], s));
    }
    for (int i = 0; i < n; i++) {
        HIP(hipEventSynchronize(done[i]));
        EXPECT(to[i] == i);
    }
}

} // namespace many_events

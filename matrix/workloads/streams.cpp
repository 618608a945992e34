// Streams, events, and values that streams write and wait for.
#include "matrix/workloads/support/workload.h"

static void creation()
{
    hipStream_t stream = nullptr;
    uint32_t mask = 3;
    unsigned flags = 0;
    int least = 0;
    int greatest = 0;
    int priority = 99;

    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    for (auto get : FORMS(hipStreamGetFlags))
        EXPECT(HIP(get(stream, &flags)) && flags == hipStreamNonBlocking);
    EXPECT(hipGetStreamDeviceId(stream) == 0);
    HIP(hipStreamDestroy(stream));

    HIP(hipDeviceGetStreamPriorityRange(&least, &greatest));
    HIP(hipStreamCreateWithPriority(&stream, 0, greatest));
    for (auto get : FORMS(hipStreamGetPriority))
        EXPECT(HIP(get(stream, &priority)) && priority == greatest);

    HIP(hipExtStreamCreateWithCUMask(&stream, 1, &mask));
    uint32_t masks[16] = {};
    HIP(hipExtStreamGetCUMask(stream, 16, masks));
    EXPECT(masks[0] == mask);
#if SINCE(5, 7)
    hipDevice_t device = -1;

    EXPECT(HIP(hipStreamGetDevice(stream, &device)) && device == 0);
#endif
}

static void attributes()
{
#if SINCE(7, 2)
    hipStream_t first = new_stream();
    hipStream_t second = new_stream();
    hipLaunchAttributeValue value{};
    unsigned long long id;

    value.syncPolicy = hipSyncPolicyYield;
    HIP(hipStreamSetAttribute(first, hipLaunchAttributeSynchronizationPolicy, &value));
    HIP(hipStreamCopyAttributes(second, first));
    value = {};
    HIP(hipStreamGetAttribute(second, hipLaunchAttributeSynchronizationPolicy, &value));
    EXPECT(value.syncPolicy == hipSyncPolicyYield);
    HIP(hipStreamGetId(first, &id));
#endif
}

static void events(hipStream_t first, hipStream_t second)
{
    hipEvent_t start = new_event();
    hipEvent_t handover = nullptr;
    hipEvent_t stop = new_event();
    Addition addition(3);
    float elapsed = -1;
    int launches = 0;

    HIP(hipEventCreateWithFlags(&handover, hipEventDisableTiming));
    for (auto record : LATER_FORMS(hipEventRecord))
        HIP(record(start, first));
    for (auto wait : FORMS(hipStreamWaitEvent)) {
        launch_add(addition.data, addition.value, first);
        HIP(hipEventRecord(handover, first));
        HIP(wait(second, handover, 0));
        launch_add(addition.data, addition.value, second);
        for (auto synchronize : FORMS(hipStreamSynchronize))
            HIP(synchronize(second));
        launches += 2;
    }
    for (auto query : FORMS(hipStreamQuery))
        HIP(query(second));
#if SINCE(6, 4)
    HIP(hipEventRecordWithFlags(stop, second, 0));
#else
    HIP(hipEventRecord(stop, second));
#endif
    HIP(hipEventSynchronize(start));
    HIP(hipEventSynchronize(stop));
    HIP(hipEventQuery(stop));
    HIP(hipEventElapsedTime(&elapsed, start, stop));
    HIP(hipEventDestroy(handover));
    EXPECT(elapsed >= 0 && addition.done(launches));
}

// Nothing but `finish` shows that the download is over, so capture must know what it waits for.
template <typename Finish> static void download_until(hipStream_t stream, Finish finish)
{
    Block block = fresh();
    int *from = on_device(block);
    Block *to = pinned();
    hipError_t status;

    HIP(hipMemcpyAsync(to, from, BYTES, hipMemcpyDeviceToHost, stream));
    while ((status = finish()) == hipErrorNotReady)
        continue;
    EXPECT(HIP(status) && *to == block);
}

static void waits(hipStream_t stream)
{
    hipEvent_t start = new_event();
    hipEvent_t stop = new_event();

    HIP(hipEventRecord(start, stream));
    HIP(hipEventSynchronize(start));
    download_until(stream, [&] { return hipStreamQuery(stream); });
    download_until(stream, [&] {
#if SINCE(6, 4)
        HIP(hipEventRecordWithFlags(stop, stream, 0));
#else
        HIP(hipEventRecord(stop, stream));
#endif
        return hipEventSynchronize(stop);
    });
    download_until(stream, [&, is_recorded = false]() mutable {
        float elapsed;

        is_recorded = is_recorded || HIP(hipEventRecord(stop, stream));
        return hipEventElapsedTime(&elapsed, start, stop);
    });
}

static void values(hipStream_t stream)
{
    Block expected = fresh();
    Block *host = pinned(expected);
    int *data = host->words;

    expected.words[0] = 32;
    expected.words[2] = 64;
    expected.words[3] = 1;
    HIP(hipStreamWriteValue32(stream, data, 32, 0));
    HIP(hipStreamWriteValue64(stream, data + 2, 0x100000040, 0));
#if SINCE(6, 4)
    hipStreamBatchMemOpParams write{};

    write.writeValue.operation = hipStreamMemOpWriteValue32;
    write.writeValue.address = data + 4;
    write.writeValue.value = 5;
    if (TRY(hipStreamBatchMemOp(stream, 1, &write, 0)))
        expected.words[4] = 5;
#endif
    EXPECT(once_written(host) == expected);

    // A wait that is met either way ends even when a replay leaves the writes out.
    void *signal = nullptr;
    HIP(hipExtMallocWithFlags(&signal, sizeof(uint64_t), hipMallocSignalMemory));
    HIP(hipStreamWriteValue64(stream, signal, 9, 0));
    HIP(hipStreamWaitValue32(stream, signal, 0, hipStreamWaitValueGte, UINT32_MAX));
    HIP(hipStreamWaitValue64(stream, signal, 0, hipStreamWaitValueGte, UINT64_MAX));
    HIP(hipStreamSynchronize(stream));
}

void run(const char *)
{
    hipStream_t first = new_stream();
    hipStream_t second = new_stream();

    events(first, second);
    waits(first);
    values(first);
    creation();
    attributes();
}

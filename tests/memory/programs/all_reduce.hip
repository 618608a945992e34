// Two ranks sum their values through each other's memory, and their kernels spin on flags that the
// peer writes. They swap IPC handles through files in the working directory.
#include "scenarios.h"

#include <string>

struct Mailbox {
    int values[count];
    int ready; // the round whose values these are
    int taken; // the last round that the peer has read
};

extern "C" __global__ void all_reduce(int *values, volatile Mailbox *own, volatile Mailbox *peer,
                                      int round)
{
    while (own->taken != round - 1) {
    }
    own->values[threadIdx.x] = values[threadIdx.x];
    __threadfence_system();
    __syncthreads();
#ifndef SILENT
    own->ready = round;
#endif
    while (peer->ready != round) {
    }
    values[threadIdx.x] += peer->values[threadIdx.x];
#ifdef WRONG
    values[threadIdx.x] += 1;
#endif
    __threadfence_system();
    __syncthreads();
    peer->taken = round;
}

template <typename T> static T exchange(const std::string &topic, int rank, T value)
{
    FILE *file = std::fopen((topic + std::to_string(rank) + ".new").c_str(), "wb");
    EXPECT(file && std::fwrite(&value, sizeof value, 1, file) == 1 && std::fclose(file) == 0);
    std::string own = topic + std::to_string(rank);
    EXPECT(std::rename((own + ".new").c_str(), own.c_str()) == 0);
    while (!(file = std::fopen((topic + std::to_string(1 - rank)).c_str(), "rb")))
        usleep(1000);
    EXPECT(std::fread(&value, sizeof value, 1, file) == 1 && std::fclose(file) == 0);
    return value;
}

// The runtime takes any pool for an import. One that was imported itself could not be replayed.
static void read_from_pool(int rank)
{
    hipMemPoolProps properties = {};
    properties.allocType = hipMemAllocationTypePinned;
    properties.handleTypes = hipMemHandleTypePosixFileDescriptor;
    properties.location = {hipMemLocationTypeDevice, 0};
    hipMemPool_t pool;
    void *own, *peer;
    hipStream_t stream = new_stream(0);
    HIP(hipMemPoolCreate(&pool, &properties));
    HIP(hipMallocFromPoolAsync(&own, bytes, pool, stream));
    HIP(hipMemcpy(own, ramp(count, 1000 * rank).data(), bytes, hipMemcpyHostToDevice));
    hipMemPoolPtrExportData token = {};
    HIP(hipMemPoolExportPointer(&token, own));
    token = exchange("pooled", rank, token);
    HIP(hipMemPoolImportPointer(&peer, pool, &token));
    EXPECT(download(static_cast<int *>(peer), count) == ramp(count, 1000 * (1 - rank)));
}

int main()
{
    const char *variable = std::getenv("OMPI_COMM_WORLD_RANK");
    EXPECT(variable);
    int rank = std::atoi(variable);
    Mailbox *own = upload(std::vector<Mailbox>(1));
    int *values = upload(ramp(count, 100 * rank));

    hipIpcMemHandle_t handle;
    void *peer;
    HIP(hipIpcGetMemHandle(&handle, own));
    HIP(hipIpcOpenMemHandle(&peer, exchange("memory", rank, handle),
                            hipIpcMemLazyEnablePeerAccess));
    for (int round = 1; round <= 3; round++)
        all_reduce<<<1, count>>>(values, own, static_cast<Mailbox *>(peer), round);
    std::vector<int> sums = download(values, count);
    for (int i = 0; i < count; i++)
        EXPECT(sums[i] == 4 * (2 * i + 100));

    hipEvent_t done, peer_done;
    hipIpcEventHandle_t event_handle;
    HIP(hipEventCreateWithFlags(&done, hipEventInterprocess | hipEventDisableTiming));
    HIP(hipIpcGetEventHandle(&event_handle, done));
    HIP(hipEventRecord(done, nullptr));
    HIP(hipIpcOpenEventHandle(&peer_done, exchange("event", rank, event_handle)));
    HIP(hipEventSynchronize(peer_done));
    // Our own kernel has seen this. On HIP 5.7 to 6.4, the wait above waits for nothing.
    EXPECT(download(static_cast<Mailbox *>(peer), 1)[0].ready == 3);

    if (HIP_VERSION >= 50700000) // earlier imports succeed, and give no memory
        read_from_pool(rank);
    HIP(hipIpcCloseMemHandle(peer));
    exchange("closed", rank, 0);
    HIP(hipFree(own));
    return ok();
}

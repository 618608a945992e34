// What kernels need from the runtime and from the GPU around them.
#include "modes.h"

#include <chrono>
#include <hip/hip_cooperative_groups.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void add(int *values, int amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

__global__ void reverse_privately(int *values, int count)
{
    volatile int kept[200];
    for (int i = 0; i < count; i++)
        kept[i] = values[threadIdx.x] + i;
    values[threadIdx.x] = kept[count - 1 - threadIdx.x];
}

static void scratch()
{
    int *values = upload(ramp(128, 0));
    reverse_privately<<<1, 128>>>(values, 200);
    EXPECT(download(values, 128) == std::vector<int>(128, 199));
}

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int *values)
{
    values[threadIdx.x] = fibonacci(values[threadIdx.x]);
}

static void dynamic_stack()
{
    int *values = upload(ramp(8, 3));
    recurse<<<1, 8>>>(values);
    EXPECT(download(values, 8) == (std::vector<int>{2, 3, 5, 8, 13, 21, 34, 55}));
}

__global__ void greet()
{
    if (threadIdx.x == 70)
        printf("%s from %d, %.2f\n", "hello", int(threadIdx.x), 2.5);
}

static void print()
{
    greet<<<1, 128>>>();
    HIP(hipDeviceSynchronize());
}

__global__ void use_heap(int *values)
{
    auto *own = static_cast<volatile int *>(malloc(64));
    own[15] = 2 * threadIdx.x;
    __syncthreads();
    values[threadIdx.x] = own[15] - threadIdx.x;
    free(const_cast<int *>(own));
}

static void device_malloc()
{
    int *values = device_array<int>(64);
    use_heap<<<1, 64>>>(values);
    EXPECT(download(values, 64) == ramp(64, 0));
}

static void peer()
{
    int count = 0;
    HIP(hipGetDeviceCount(&count));
    int *values = upload(ramp(64, 0));
    for (int device = 1; device < count; device++) {
        HIP(hipSetDevice(device));
        HIP(hipDeviceEnablePeerAccess(0, 0));
        add<<<1, 64>>>(values, 1);
        HIP(hipDeviceSynchronize());
    }
    int *copy = device_array<int>(64);
    HIP(hipMemcpyPeer(copy, count - 1, values, 0, 64 * sizeof(int)));
    EXPECT(count > 1 && download(copy, 64) == ramp(64, count - 1));
    HIP(hipSetDevice(0));
}

static void registered()
{
    std::vector<int> values = ramp(2048, 0);
    void *on_device = nullptr;
    HIP(hipHostRegister(values.data(), 2048 * sizeof(int), hipHostRegisterMapped));
    HIP(hipHostGetDevicePointer(&on_device, values.data(), 0));
    add<<<8, 256>>>(static_cast<int *>(on_device), 5);
    HIP(hipDeviceSynchronize());
    HIP(hipHostUnregister(values.data()));
    EXPECT(values == ramp(2048, 5));
}

static void managed()
{
    int *values = nullptr, is_read_mostly = 0;
    HIP(hipMallocManaged(&values, 8192));
    std::memset(values, 0, 8192);
    HIP(hipMemAdvise(values, 8192, hipMemAdviseSetReadMostly, 0));
    HIP(hipMemRangeGetAttribute(&is_read_mostly, 4, hipMemRangeAttributeReadMostly, values, 8192));
    HIP(hipMemPrefetchAsync(values, 8192, 0, nullptr));
    add<<<8, 256>>>(values, 3);
    HIP(hipDeviceSynchronize());
    EXPECT(is_read_mostly && values[0] == 3 && values[2047] == 3);
    HIP(hipFree(values));
}

static void pooled()
{
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    for (int round = 0; round < 3; round++) {
        int *values = nullptr;
        HIP(hipMallocAsync(reinterpret_cast<void **>(&values), 256, stream));
        HIP(hipMemsetAsync(values, 0, 256, stream));
        add<<<1, 64, 0, stream>>>(values, round);
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(values, 64) == std::vector<int>(64, round));
        HIP(hipFreeAsync(values, stream));
    }
    HIP(hipStreamSynchronize(stream));
}

__global__ void swap_halves(int *values)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;
    for (int round = 0; round < 3; round++) {
        int other = values[count - 1 - index];
        grid.sync();
        values[index] = other + 1;
        grid.sync();
    }
}

static void cooperative()
{
    int *values = upload(ramp(1024, 0));
    void *arguments[] = {&values};
    HIP(hipLaunchCooperativeKernel(reinterpret_cast<void *>(swap_halves), dim3(8), dim3(128),
                                   arguments, 0, nullptr));
    std::vector<int> result = download(values, 1024);
    for (int i = 0; i < 1024; i++)
        EXPECT(result[i] == 1023 - i + 3);
}

__global__ void wait_for_flag(volatile int *flag, int *result)
{
    while (*flag == 0) {
    }
    *result = *flag;
}

__global__ void wait_for_all(int *arrived)
{
    if (threadIdx.x != 0)
        return;
    atomicAdd(arrived, 1);
    while (*static_cast<volatile int *>(arrived) < int(gridDim.x)) {
    }
}

static void spin_on_workgroup()
{
    int *arrived = upload(std::vector<int>{0});
    wait_for_all<<<40, 64>>>(arrived);
    EXPECT(download(arrived, 1)[0] == 40);
}

static void spin_on_queue()
{
    int *flag = upload(std::vector<int>{0, 0});
    hipStream_t waiter, setter;
    HIP(hipStreamCreateWithFlags(&waiter, hipStreamNonBlocking));
    HIP(hipStreamCreateWithFlags(&setter, hipStreamNonBlocking));
    wait_for_flag<<<4, 64, 0, waiter>>>(flag, flag + 1);
    add<<<1, 1, 0, setter>>>(flag, 9);
    HIP(hipDeviceSynchronize());
    EXPECT(download(flag, 2)[1] == 9);
}

// The launch also shows that work is asynchronous: it could not return otherwise.
static void spin_on_cpu()
{
    int *flag = pinned_array<int>(2);
    flag[0] = flag[1] = 0;
    wait_for_flag<<<4, 64>>>(flag, flag + 1);
    EXPECT(hipStreamQuery(nullptr) == hipErrorNotReady);
    __atomic_store_n(flag, 7, __ATOMIC_RELEASE);
    HIP(hipDeviceSynchronize());
    EXPECT(flag[1] == 7);
}

static void exit_while_spinning()
{
    int *flag = upload(std::vector<int>{0, 0});
    wait_for_flag<<<1, 1>>>(flag, flag + 1);
    ok();
    std::fflush(stdout);
    _exit(0);
}

static void wait_value()
{
    void *signal = nullptr;
    hipStream_t waiter, setter;
    int *values = upload(ramp(64, 0));
    HIP(hipExtMallocWithFlags(&signal, 8, hipMallocSignalMemory));
    *static_cast<uint64_t *>(signal) = 0;
    HIP(hipStreamCreateWithFlags(&waiter, hipStreamNonBlocking));
    HIP(hipStreamCreateWithFlags(&setter, hipStreamNonBlocking));
    HIP(hipStreamWaitValue64(waiter, signal, 5, hipStreamWaitValueEq, ~0ull));
    add<<<1, 64, 0, waiter>>>(values, 1);
    EXPECT(hipStreamQuery(waiter) == hipErrorNotReady);
    HIP(hipStreamWriteValue64(setter, signal, 5, 0));
    HIP(hipStreamSynchronize(waiter));
    EXPECT(download(values, 64) == ramp(64, 1));
}

// Needs --delay 20000.
static void event_times()
{
    using Clock = std::chrono::steady_clock;
    int *values = upload(ramp(64, 0));
    hipEvent_t start, stop;
    float elapsed = 0;
    HIP(hipEventCreate(&start));
    HIP(hipEventCreate(&stop));
    Clock::time_point before = Clock::now();
    HIP(hipEventRecord(start, nullptr));
    add<<<1, 64>>>(values, 1);
    HIP(hipEventRecord(stop, nullptr));
    HIP(hipEventSynchronize(stop));
    float whole = std::chrono::duration<float, std::milli>(Clock::now() - before).count();
    HIP(hipEventElapsedTime(&elapsed, start, stop));
    EXPECT(elapsed >= 20 && elapsed <= whole);
}

__global__ void take_ticket(int *tickets)
{
    if (threadIdx.x == 0)
        tickets[1 + blockIdx.x] = atomicAdd(tickets, 1);
}

static void order()
{
    int *tickets = upload(std::vector<int>(20001, 0));
    take_ticket<<<20000, 64>>>(tickets);
    EXPECT(download(tickets + 1, 20000) == ramp(20000, 0));
}

__global__ void number_cells(int *cells)
{
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    unsigned index = (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x;
    atomicAdd(&cells[index], index);
}

static void three_dimensions()
{
    const int count = 7 * 11 * 13 * 5 * 3 * 6;
    int *cells = upload(std::vector<int>(count, 0));
    number_cells<<<dim3(7, 11, 13), dim3(5, 3, 6)>>>(cells);
    EXPECT(download(cells, count) == ramp(count, 0));
}

// More packets than a ring holds.
static void many_launches()
{
    int *values = upload(ramp(1, 0));
    for (int i = 0; i < 20000; i++)
        add<<<1, 1>>>(values, 1);
    EXPECT(download(values, 1)[0] == 20000);
}

// Runs `child` in a new process. Each side gets one end of a channel.
// A mode that calls this must come first: HIP does not survive a fork.
static void in_two_processes(void (*parent)(int), void (*child)(int))
{
    int channel[2], status = -1;
    EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, channel) == 0);
    pid_t process = fork();
    close(channel[process == 0 ? 0 : 1]);
    if (process == 0) {
        child(channel[1]);
        _exit(0);
    }
    parent(channel[0]);
    EXPECT(waitpid(process, &status, 0) == process && status == 0);
}

template <typename Message> static void tell(int channel, Message message)
{
    EXPECT(write(channel, &message, sizeof(message)) == sizeof(message));
}

template <typename Message> static Message hear(int channel)
{
    Message message;
    EXPECT(read(channel, &message, sizeof(message)) == sizeof(message));
    return message;
}

static void lend_memory(int channel)
{
    hipIpcMemHandle_t handle;
    int *values = upload(ramp(1024, 0));
    HIP(hipIpcGetMemHandle(&handle, values));
    tell(channel, handle);
    hear<bool>(channel);
    EXPECT(download(values, 1024) == ramp(1024, 100));
}

static void add_to_lent_memory(int channel)
{
    void *values = nullptr;
    auto handle = hear<hipIpcMemHandle_t>(channel);
    HIP(hipIpcOpenMemHandle(&values, handle, hipIpcMemLazyEnablePeerAccess));
    add<<<4, 256>>>(static_cast<int *>(values), 100);
    HIP(hipDeviceSynchronize());
    HIP(hipIpcCloseMemHandle(values));
    tell(channel, true);
}

static void ipc_memory()
{
    in_two_processes(lend_memory, add_to_lent_memory);
}

static void lend_event(int channel)
{
    hipIpcEventHandle_t handle;
    hipEvent_t event;
    HIP(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    HIP(hipIpcGetEventHandle(&handle, event));
    tell(channel, handle);
    hear<bool>(channel);
    EXPECT(hipEventQuery(event) == hipErrorNotReady);
    tell(channel, true);
    HIP(hipEventSynchronize(event));
    HIP(hipEventQuery(event));
    HIP(hipEventDestroy(event));
}

// A kernel holds the event back until its lender has seen that it is not ready.
static void record_lent_event(int channel)
{
    hipEvent_t event;
    HIP(hipIpcOpenEventHandle(&event, hear<hipIpcEventHandle_t>(channel)));
    int *flag = pinned_array<int>(2);
    flag[0] = 0;
    wait_for_flag<<<1, 1>>>(flag, flag + 1);
    HIP(hipEventRecord(event, nullptr));
    tell(channel, true);
    hear<bool>(channel);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    HIP(hipDeviceSynchronize());
}

static void ipc_event()
{
    in_two_processes(lend_event, record_lent_event);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(scratch),
                      MODE(dynamic_stack),
                      MODE(print),
                      MODE(device_malloc),
                      MODE(peer),
                      MODE(registered),
                      MODE(managed),
                      MODE(pooled),
                      MODE(cooperative),
                      MODE(spin_on_workgroup),
                      MODE(spin_on_queue),
                      MODE(spin_on_cpu),
                      MODE(exit_while_spinning),
                      MODE(wait_value),
                      MODE(event_times),
                      MODE(order),
                      MODE(three_dimensions),
                      MODE(many_launches),
                      MODE(ipc_memory),
                      MODE(ipc_event)});
}

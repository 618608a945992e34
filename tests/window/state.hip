// Programs whose later launches depend on state of each kind that a checkpoint must hold. Each
// mode sets that state up, and then makes ROUNDS launches, whose results it downloads and checks.
#include "modes.h"

#include <csignal>
#include <dlfcn.h>
#include <new>
#include <spawn.h>
#include <string>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

constexpr int lanes = 64, rounds = 6;
constexpr size_t bytes = lanes * sizeof(int);

__device__ int calls;
__constant__ int step;
__managed__ int tally;

extern "C" __global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

extern "C" __global__ void follow(int **table)
{
    table[1][threadIdx.x] += table[0][threadIdx.x] + step + calls;
    __syncthreads();
    if (threadIdx.x == 0)
        calls++;
}

// Pointers in data, globals, addresses that are used again, and an event from the round before.
static void memory(char **)
{
    int two = 2, wanted = 0;
    int *sums = upload(std::vector<int>(lanes));
    int **table = upload(std::vector<int *>{upload(ramp(lanes, 1)), sums});
    hipEvent_t marks[2];
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(step), &two, sizeof two));
    for (hipEvent_t &mark : marks) {
        HIP(hipEventCreate(&mark));
        HIP(hipEventRecord(mark, nullptr));
    }
    for (int round = 0; round < rounds; round++) {
        float elapsed;
        int *scratch = device_array<int>(lanes);
        follow<<<1, lanes>>>(table);
        HIP(hipEventRecord(marks[round % 2], nullptr));
        EXPECT(download(sums, lanes)[0] == (wanted += 3 + round));
        HIP(hipEventElapsedTime(&elapsed, marks[1 - round % 2], marks[round % 2]));
        HIP(hipFree(scratch));
    }
}

extern "C" __global__ void count(int **table, int *managed)
{
    table[0][threadIdx.x] += managed[threadIdx.x]++;
    atomicAdd(&tally, 1);
}

// Host memory that kernels reach, and a download that is still queued when the next round begins.
static void host(char **)
{
    int *pinned = pinned_array<int>(lanes), *staged = pinned_array<int>(lanes), *managed;
    int *values = upload(ramp(lanes, 0)), wanted = 0;
    HIP(hipMallocManaged(reinterpret_cast<void **>(&managed), bytes));
    std::memset(pinned, 0, bytes);
    std::memset(managed, 0, bytes);
    int **table = upload(std::vector<int *>{pinned});
    for (int round = 0; round < rounds; round++) {
        managed[0] += 10;
        wanted += managed[0];
        HIP(hipMemcpyAsync(staged, values, bytes, hipMemcpyDeviceToHost, nullptr));
        count<<<1, lanes>>>(table, managed);
        HIP(hipDeviceSynchronize());
        EXPECT(pinned[0] == wanted && tally == lanes * (round + 1) && staged[5] == 5);
    }
}

static hipGraph_t capture_addition(int *values, int amount)
{
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, lanes, 0, stream>>>(values, amount);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipStreamDestroy(stream));
    return graph;
}

// The executable graph outlives its graph and its stream, and is updated again and again.
static void graphs(char **arguments)
{
    int *values = upload(std::vector<int>(lanes)), wanted = 0;
    hipStream_t stream = new_stream();
    hipGraph_t graph = capture_addition(values, 1);
    hipGraphExec_t exec;
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int round = 0, amount = 1; round < (*arguments ? std::atoi(*arguments) : rounds);
         round++) {
        hipGraphNode_t node;
        hipGraphExecUpdateResult result;
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(values, lanes)[0] == (wanted += amount));
        hipGraph_t update = capture_addition(values, ++amount);
        HIP(hipGraphExecUpdate(exec, update, &node, &result));
        HIP(hipGraphDestroy(update));
    }
}

// The wrong thread cannot end a capture, nor in HIP 5 a null graph, and the capture goes on.
static void retried(char **)
{
    int *values = upload(std::vector<int>(lanes));
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, lanes, 0, stream>>>(values, 1);
    std::thread([&] {
        EXPECT(hipStreamEndCapture(stream, HIP_VERSION_MAJOR < 6 ? nullptr : &graph) != hipSuccess);
    }).join();
    add<<<1, lanes, 0, stream>>>(values, 2);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int round = 1; round <= rounds; round++) {
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(download(values, lanes)[0] == 3 * round);
    }
}

extern "C" __global__ void sample(hipTextureObject_t texture, int *values)
{
    unsigned column = threadIdx.x % 8, row = threadIdx.x / 8;
    values[threadIdx.x] += tex2D<int>(texture, column, row);
}

static void textures(char **)
{
    int *values = upload(std::vector<int>(lanes));
    hipChannelFormatDesc format = hipCreateChannelDesc<int>();
    hipResourceDesc resource = {};
    hipTextureDesc sampling = {};
    hipTextureObject_t texture;
    resource.resType = hipResourceTypeArray;
    HIP(hipMallocArray(&resource.res.array.array, &format, 8, 8));
    HIP(hipMemcpy2DToArray(resource.res.array.array, 0, 0, ramp(lanes, 1).data(), 32, 32, 8,
                           hipMemcpyHostToDevice));
    HIP(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    for (int round = 1; round <= rounds; round++) {
        sample<<<1, lanes>>>(texture, values);
        EXPECT(download(values, lanes)[20] == 21 * round);
    }
}

extern "C" __global__ void echo(int *first, volatile int *again)
{
    first[threadIdx.x] += 1;
    __threadfence();
    again[threadIdx.x] *= 2;
}

// Two pieces side by side, and both again behind them. The array lies across the first seam.
static void mappings(char **)
{
    constexpr size_t piece = 2 << 20;
    hipMemAllocationProp properties = {};
    hipMemAccessDesc access = {{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
    char *range;
    properties.type = hipMemAllocationTypePinned;
    properties.location = access.location;
    HIP(hipMemAddressReserve(reinterpret_cast<void **>(&range), 4 * piece, 0, nullptr, 0));
    for (size_t i = 0; i < 2; i++) {
        hipMemGenericAllocationHandle_t memory;
        HIP(hipMemCreate(&memory, piece, &properties, 0));
        for (char *place : {range + i * piece, range + (i + 2) * piece}) {
            HIP(hipMemMap(place, piece, 0, memory, 0));
            HIP(hipMemSetAccess(place, piece, &access, 1));
        }
        HIP(hipMemRelease(memory));
    }
    int *values = reinterpret_cast<int *>(range + piece - bytes / 2), wanted = 0;
    add<<<1, lanes>>>(values, 0);
    for (int *half : {values, values + lanes / 2})
        HIP(hipMemset(half, 0, bytes / 2));
    for (int round = 1; round < rounds; round++) {
        echo<<<1, lanes>>>(values, values + 2 * piece / sizeof(int));
        EXPECT(download(values + lanes / 2, 1)[0] == (wanted = 2 * (wanted + 1)));
    }
}

struct Shape {
    __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
    __device__ int area(int side) const override
    {
        return side * side;
    }
};
struct Strip : Shape {
    __device__ int area(int side) const override
    {
        return side;
    }
};

extern "C" __global__ void build(void *place, bool is_square)
{
    if (is_square)
        new (place) Square;
    else
        new (place) Strip;
}

extern "C" __global__ void measure(const Shape *shape, int *values)
{
    values[threadIdx.x] += shape->area(static_cast<int>(threadIdx.x));
}

// Memory holds an address in the code object, which no call has given.
static void virtuals(char **)
{
    char *place = device_array<char>(64);
    int *values = upload(std::vector<int>(lanes));
    build<<<1, 1>>>(place, true);
    for (int round = 1; round < rounds; round++) {
        measure<<<1, lanes>>>(reinterpret_cast<Shape *>(place), values);
        EXPECT(download(values, lanes)[9] == 81 * round);
    }
}

static void threads(char **arguments)
{
    int count = *arguments ? std::atoi(*arguments) : rounds;
    auto work = [count] {
        hipStream_t stream = new_stream();
        int *values = upload(std::vector<int>(lanes));
        for (int round = 1; round <= count; round++) {
            add<<<1, lanes, 0, stream>>>(values, 1);
            HIP(hipStreamSynchronize(stream));
            EXPECT(download(values, 1)[0] == round);
        }
    };
    std::thread first(work), second(work);
    first.join();
    second.join();
}

template <typename Function> static Function *roctx(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    EXPECT(function);
    return reinterpret_cast<Function *>(function);
}

// Rounds 2 and 3 lie between each kind of signal. With an argument, it kills itself in that round.
static void signals(char **arguments)
{
    int *values = upload(std::vector<int>(lanes));
    int last = *arguments ? std::atoi(*arguments) : rounds;
    for (int round = 0; round < last; round++) {
        if (round == 2) {
            (void)hipProfilerStart();
            roctx<int(const char *)>("roctxRangePushA")("middle");
            roctx<void(const char *)>("roctxMarkA")("here");
        }
        if (round == 4) {
            (void)hipProfilerStop();
            roctx<int()>("roctxRangePop")();
        }
        roctx<int(const char *)>("roctxRangePushA")("layer");
        add<<<1, lanes>>>(values, 1);
        roctx<int()>("roctxRangePop")();
        EXPECT(download(values, 1)[0] == round + 1);
    }
    if (*arguments)
        std::raise(SIGKILL);
}

extern "C" __global__ void take(int *sums, const int *peer)
{
    sums[threadIdx.x] += peer[threadIdx.x];
}

// Two processes, each of which adds up what the other writes into memory that they share.
static void ranks(char **arguments)
{
    int ends[2] = {*arguments ? std::atoi(*arguments) : 0};
    if (!*arguments) {
        EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        std::string end = std::to_string(ends[1]);
        const char *words[] = {"state", "ranks", end.c_str(), nullptr};
        pid_t child;
        EXPECT(posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, const_cast<char **>(words),
                           environ) == 0);
    }
    auto swap = [end = ends[0]](auto value) {
        EXPECT(write(end, &value, sizeof value) == sizeof value &&
               read(end, &value, sizeof value) == sizeof value);
        return value;
    };
    int *own = upload(std::vector<int>(lanes)), *sums = upload(std::vector<int>(lanes)), *peer;
    hipIpcMemHandle_t handle;
    HIP(hipIpcGetMemHandle(&handle, own));
    HIP(hipIpcOpenMemHandle(reinterpret_cast<void **>(&peer), swap(handle),
                            hipIpcMemLazyEnablePeerAccess));
    for (int round = 1; round <= 3; round++) {
        add<<<1, lanes>>>(own, 1);
        EXPECT(download(own, 1)[0] == swap(round));
        take<<<1, lanes>>>(sums, peer);
        EXPECT(download(sums, 1)[0] == round * (round + 1) / 2);
        swap(0);
    }
    HIP(hipIpcCloseMemHandle(peer));
    swap(0);
    EXPECT(*arguments || wait(nullptr) > 0);
}

// Far more objects come and go than a checkpoint needs.
static void churn(char **arguments)
{
    hipEvent_t event;
    for (int i = 0; i < 20000; i++) {
        HIP(hipEventCreate(&event));
        HIP(hipEventDestroy(event));
    }
    memory(arguments);
}

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {MODE(memory), MODE(host), MODE(graphs), MODE(retried), MODE(textures),
                     MODE(mappings), MODE(virtuals), MODE(threads), MODE(signals), MODE(churn),
                     MODE(ranks)});
}

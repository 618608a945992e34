// Programs to debug. The kernels have other bodies with -DWRONG.
#include "modes.h"

#include <hip/hip_ext.h>

#ifdef WRONG
const int error = 1;
#else
const int error = 0;
#endif

extern "C" __global__ void add(int *values, int amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount; // the line of add
}

extern "C" __global__ void twice(int *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = 2 * values[i] + error;
}

static void use_after_free()
{
    int *values = upload(ramp(64, 0));
    device_array<int>(64);
    add<<<1, 64>>>(values, 1);
    HIP(hipFree(values));
    add<<<1, 64>>>(values, 1);
    HIP(hipDeviceSynchronize());
}

static int *from_pool(size_t count, hipStream_t stream)
{
    void *values = nullptr;
    HIP(hipMallocAsync(&values, count * sizeof(int), stream));
    HIP(hipMemsetAsync(values, 0, count * sizeof(int), stream));
    return static_cast<int *>(values);
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

static void pool_overrun()
{
    hipStream_t stream = new_stream();
    int *large = from_pool(1024, stream);
    add<<<4, 256, 0, stream>>>(large, 1);
    HIP(hipStreamSynchronize(stream));
    HIP(hipFreeAsync(large, stream));
    add<<<4, 256, 0, stream>>>(from_pool(1000, stream), 1);
    HIP(hipStreamSynchronize(stream));
}

extern "C" __global__ void wait_for_flag(volatile int *flag)
{
    while (*flag == 0) {
    }
}

// Correct, though a kernel uses memory long after the call that released it.
static void late_kernel()
{
    hipStream_t waiter = new_stream(), setter = new_stream();
    int *flag = upload(ramp(1, 0)), *large = from_pool(1024, waiter);
    wait_for_flag<<<1, 1, 0, waiter>>>(flag);
    add<<<4, 256, 0, waiter>>>(large, 1);
    HIP(hipFreeAsync(large, waiter));
    int *small = from_pool(64, waiter);
    add<<<1, 64, 0, waiter>>>(small, 5);
    add<<<1, 1, 0, setter>>>(flag, 1);
    HIP(hipDeviceSynchronize());
    EXPECT(download(small, 64) == std::vector<int>(64, 5));
}

static void endless()
{
    wait_for_flag<<<1, 1>>>(upload(ramp(1, 0)));
    std::_Exit(0);
}

// As a framework does it: a 4 KiB tensor inside a full allocation of 1 GiB.
static void arena()
{
    const size_t size = size_t{1} << 30;
    char *memory = device_array<char>(size);
    int *tensor = reinterpret_cast<int *>(memory + size / 2 + 256);
    HIP(hipMemset(memory, 1, size));
    HIP(hipMemcpy(tensor, ramp(1024, 0).data(), 4096, hipMemcpyHostToDevice));
    for (int i = 0; i < 1000; i++) {
        if (i == 700)
            twice<<<4, 256>>>(tensor);
        else
            add<<<4, 256>>>(tensor, 1);
    }
    EXPECT(download(tensor, 1024)[5] == 2 * 705 + 299);
}

static void chain()
{
    int *values = upload(ramp(256, 0));
    add<<<1, 256>>>(values, 256);
    twice<<<2, 64>>>(values);
    add<<<1, 256>>>(values, 0);
    add<<<1, 256>>>(values, 1);
    EXPECT(download(values, 256)[1] == 515);
}

extern "C" __global__ void relay(int *result, const int *input, int *stray)
{
    *result = *input;
    if (error && stray)
        *stray = 7;
}

__device__ int spare;

// Only the wrong kernel uses the last argument: in an input, in a far page, and in a global.
static void strays()
{
    int *result = upload(ramp(4096, 0)), *input = upload(ramp(4, 5)), *global;
    HIP(hipGetSymbolAddress(reinterpret_cast<void **>(&global), HIP_SYMBOL(spare)));
    for (int *stray : {static_cast<int *>(nullptr), input + 1, result + 3000, global})
        relay<<<1, 1>>>(result, input, stray);
    EXPECT(download(result, 1)[0] == 5);
}

struct Node {
    Node *next;
    int *values;
};

__device__ int visits;
__device__ Node *head;
__constant__ int weight;

extern "C" __global__ void join(Node *first, Node *second, int *values, int *pinned)
{
    *first = {second, values};
    *second = {nullptr, pinned};
    head = first;
    visits = 10;
}

extern "C" __global__ void walk()
{
    for (Node *node = head; node; node = node->next)
        node->values[0] += weight * ++visits + error;
}

// `walk` has no arguments: it finds all through globals, two of which no call names.
static void linked()
{
    int *values = upload(ramp(4, 1)), *pinned = pinned_array<int>(4), three = 3;
    upload(ramp(1 << 20, 0));
    pinned[0] = 2;
    HIP(hipMemcpyToSymbol(weight, &three, sizeof(three)));
    join<<<1, 1>>>(device_array<Node>(1), device_array<Node>(1), values, pinned);
    walk<<<1, 1>>>();
    EXPECT(download(values, 1)[0] == 34 && pinned[0] == 38);
}

__managed__ int tally = 5;

extern "C" __global__ void count_up(int *result)
{
    *result = ++tally;
}

static void managed_variable()
{
    int *result = device_array<int>(1);
    count_up<<<1, 1>>>(result);
    count_up<<<1, 1>>>(result);
    EXPECT(download(result, 1)[0] == 7);
}

extern "C" __global__ void fetch(int *result, hipTextureObject_t texture)
{
    *result = tex1Dfetch<int>(texture, 3);
}

static void textured()
{
    int *result = device_array<int>(1);
    hipResourceDesc resource = {};
    hipTextureDesc settings = {};
    hipTextureObject_t texture;
    resource.resType = hipResourceTypeLinear;
    resource.res.linear = {upload(ramp(64, 0)), hipCreateChannelDesc<int>(), 256};
    HIP(hipCreateTextureObject(&texture, &resource, &settings, nullptr));
    fetch<<<1, 1>>>(result, texture);
    EXPECT(download(result, 1)[0] == 3);
}

extern "C" __global__ void read_clock(long long *time)
{
    *time = clock64();
}

static void unsteady()
{
    read_clock<<<1, 1>>>(device_array<long long>(1));
    HIP(hipDeviceSynchronize());
}

// Needs module.co, built from this file.
static void other_launches()
{
    int *values = upload(ramp(100, 0)), amount = 1;
    void *arguments[] = {&values, &amount};
    struct {
        int *values;
        int amount;
    } packed = {values, 2};
    size_t size = sizeof(packed);
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipModule_t module;
    hipFunction_t function;
    HIP(hipModuleLoad(&module, "module.co"));
    HIP(hipModuleGetFunction(&function, module, "add"));
    HIP(hipModuleLaunchKernel(function, 2, 1, 1, 50, 1, 1, 16, nullptr, arguments, nullptr));
    HIP(hipExtModuleLaunchKernel(function, 60, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));
    HIP(hipLaunchCooperativeKernel(reinterpret_cast<void *>(add), dim3(2), dim3(50), arguments, 0,
                                   nullptr));
    HIP(hipConfigureCall(dim3(4), dim3(25), 0, nullptr));
    HIP(hipSetupArgument(&values, sizeof(values), 0));
    HIP(hipSetupArgument(&amount, sizeof(amount), 8));
    HIP(hipLaunchByPtr(reinterpret_cast<void *>(add)));
    EXPECT(download(values, 100)[0] == 5);
}

// An update makes the 40th of 100 nodes write past its allocation, on the second launch.
static void updated_graph()
{
    int *values = upload(ramp(1000, 0)), amount = 1;
    void *arguments[] = {&values, &amount};
    hipKernelNodeParams settings = {};
    hipGraphNode_t nodes[100];
    hipGraph_t graph;
    hipGraphExec_t exec;
    hipStream_t stream = new_stream();
    settings.func = reinterpret_cast<void *>(add);
    settings.gridDim = dim3(4);
    settings.blockDim = dim3(250);
    settings.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    for (int i = 0; i < 100; i++)
        HIP(hipGraphAddKernelNode(&nodes[i], graph, i ? &nodes[i - 1] : nullptr, i ? 1 : 0,
                                  &settings));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    settings.blockDim = dim3(256);
    HIP(hipGraphExecKernelNodeSetParams(exec, nodes[39], &settings));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(values, 1000) == ramp(1000, 200));
}

static void captured_graph()
{
    int *values = device_array<int>(128), *in = pinned_array<int>(64),
        *out = pinned_array<int>(128);
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMemsetAsync(values, 0, 512, stream));
    HIP(hipMemcpyAsync(values, in, 256, hipMemcpyHostToDevice, stream));
    add<<<1, 128, 0, stream>>>(values, 1);
    twice<<<1, 128, 0, stream>>>(values);
    HIP(hipMemcpyAsync(out, values, 512, hipMemcpyDeviceToHost, stream));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int round = 0; round < 2; round++) {
        std::memcpy(in, ramp(64, round).data(), 256);
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(out[3] == 2 * (4 + round) && out[100] == 2);
    }
}

// Nodes that are added by hand: a fill, a copy, an event and a child with a kernel.
static void built_graph()
{
    int *values = device_array<int>(64), *copy = device_array<int>(64);
    void *arguments[] = {&copy};
    hipMemsetParams fill = {};
    hipKernelNodeParams kernel = {};
    hipGraphNode_t filled, copied, nested, inner, marked;
    hipGraph_t graph, child;
    hipGraphExec_t exec;
    hipEvent_t event;
    hipStream_t stream = new_stream();
    fill.dst = values;
    fill.elementSize = 4;
    fill.width = 64;
    fill.height = 1;
    fill.value = 0x10203;
    kernel.func = reinterpret_cast<void *>(twice);
    kernel.gridDim = dim3(1);
    kernel.blockDim = dim3(64);
    kernel.kernelParams = arguments;
    HIP(hipEventCreate(&event));
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphCreate(&child, 0));
    HIP(hipGraphAddKernelNode(&inner, child, nullptr, 0, &kernel));
    HIP(hipGraphAddMemsetNode(&filled, graph, nullptr, 0, &fill));
    HIP(hipGraphAddMemcpyNode1D(&copied, graph, &filled, 1, copy, values, 256,
                                hipMemcpyDeviceToDevice));
    HIP(hipGraphAddChildGraphNode(&nested, graph, &copied, 1, child));
    HIP(hipGraphAddEventRecordNode(&marked, graph, &nested, 1, event));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipEventSynchronize(event));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(copy, 64) == std::vector<int>(64, 0x20406));
}

__device__ char mailbox[64];

// Bytes pass from a fill of rows, through a global and a box, to a kernel of module.co.
static void relay_graph()
{
    char *rows = upload(std::vector<char>(64, 0)), *middle = device_array<char>(64),
         *end = device_array<char>(64);
    void *arguments[] = {&end};
    hipMemsetParams fill = {};
    hipMemcpy3DParms box = {};
    hipKernelNodeParams kernel = {};
    hipGraphNode_t nodes[5];
    hipGraph_t graph;
    hipGraphExec_t exec;
    hipModule_t module;
    hipStream_t stream = new_stream();
    fill.dst = rows;
    fill.elementSize = fill.width = 1;
    fill.pitch = 4;
    fill.height = 16;
    fill.value = 21;
    box.srcPtr = make_hipPitchedPtr(middle, 64, 64, 1);
    box.dstPtr = make_hipPitchedPtr(end, 64, 64, 1);
    box.extent = make_hipExtent(64, 1, 1);
    box.kind = hipMemcpyDeviceToDevice;
    HIP(hipModuleLoad(&module, "module.co"));
    HIP(hipModuleGetFunction(reinterpret_cast<hipFunction_t *>(&kernel.func), module, "twice"));
    kernel.gridDim = dim3(2);
    kernel.blockDim = dim3(8);
    kernel.kernelParams = arguments;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &fill));
    HIP(hipGraphAddMemcpyNodeToSymbol(&nodes[1], graph, &nodes[0], 1, &mailbox, rows, 64, 0,
                                      box.kind));
    HIP(hipGraphAddMemcpyNodeFromSymbol(&nodes[2], graph, &nodes[1], 1, middle, &mailbox, 64, 0,
                                        box.kind));
    HIP(hipGraphAddMemcpyNode(&nodes[3], graph, &nodes[2], 1, &box));
    HIP(hipGraphAddKernelNode(&nodes[4], graph, &nodes[3], 1, &kernel));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(reinterpret_cast<int *>(end), 16) == std::vector<int>(16, 42));
}

// Fills of narrow elements, after a node that waits for an event.
static void narrow_graph()
{
    auto *values = upload(std::vector<uint16_t>(4, 0));
    hipStream_t stream = new_stream();
    hipMemsetParams fill = {};
    hipGraphNode_t nodes[3];
    hipGraphExec_t exec;
    hipGraph_t graph;
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    HIP(hipEventRecord(event, stream));
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddEventWaitNode(&nodes[0], graph, nullptr, 0, event));
    fill.dst = values;
    fill.height = 1;
    fill.value = 0x1234;
    for (unsigned size : {2, 1}) {
        fill.elementSize = size;
        fill.width = size + 1;
        HIP(hipGraphAddMemsetNode(&nodes[3 - size], graph, &nodes[2 - size], 1, &fill));
        fill.value = 0x56;
    }
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(values, 4) == std::vector<uint16_t>({0x5656, 0x1234, 0x1234, 0}));
}

// A launch runs on one stream while another is being captured, when most waits are forbidden.
static void beside_capture()
{
    int *values = upload(ramp(64, 0));
    hipStream_t captured = new_stream(), other = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    add<<<1, 64, 0, other>>>(values, 1);
    HIP(hipStreamBeginCapture(captured, hipStreamCaptureModeGlobal));
    twice<<<1, 64, 0, captured>>>(values);
    add<<<1, 64, 0, other>>>(values, 1);
    HIP(hipStreamEndCapture(captured, &graph));
    HIP(hipStreamSynchronize(other));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, captured));
    HIP(hipStreamSynchronize(captured));
    EXPECT(download(values, 64)[1] == 6);
}

static void second_device()
{
    int *first = upload(ramp(64, 0));
    add<<<1, 64>>>(first, 1);
    HIP(hipSetDevice(1));
    int *second = upload(ramp(64, 0));
    add<<<1, 64>>>(second, 2);
    EXPECT(download(second, 64) == ramp(64, 2));
}

static void faulting_graph()
{
    int *values = device_array<int>(64);
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int *target : {values, static_cast<int *>(nullptr), values})
        add<<<1, 64, 0, stream>>>(target, 1);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
}

// Only a download shows that the many earlier launches are over.
static void fault_after_download()
{
    int *values = upload(ramp(64, 0));
    for (int i = 0; i < 20; i++)
        add<<<1, 64>>>(values, 1);
    EXPECT(download(values, 64) == ramp(64, 20));
    add<<<1, 64>>>(nullptr, 1);
    HIP(hipDeviceSynchronize());
}

static void allocating_graph()
{
    int *result = device_array<int>(64);
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    int *values = from_pool(64, stream);
    add<<<1, 64, 0, stream>>>(values, 4);
    HIP(hipMemcpyAsync(result, values, 256, hipMemcpyDeviceToDevice, stream));
    HIP(hipFreeAsync(values, stream));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(result, 64) == std::vector<int>(64, 4));
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(use_after_free),  MODE(pool_overrun),   MODE(late_kernel),
                      MODE(endless),         MODE(arena),          MODE(chain),
                      MODE(strays),          MODE(linked),         MODE(managed_variable),
                      MODE(textured),        MODE(unsteady),       MODE(other_launches),
                      MODE(updated_graph),   MODE(captured_graph), MODE(built_graph),
                      MODE(relay_graph),     MODE(narrow_graph),   MODE(beside_capture),
                      MODE(second_device),   MODE(faulting_graph), MODE(fault_after_download),
                      MODE(allocating_graph)});
}

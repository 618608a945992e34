// Every shape of copy, and every way of waiting for one.
#include "scenarios.h"

#include <sys/mman.h>
#include <thread>

static const hipMemcpyKind up = hipMemcpyHostToDevice, down = hipMemcpyDeviceToHost;

// After each wait the program overwrites the result, so one that is taken late is wrong too.
template <typename Wait> static void download_then(hipStream_t stream, int first, Wait wait)
{
    static int *host = pinned_array<int>(count);
    int *device = upload(ramp(count, first));
    HIP(hipMemcpyAsync(host, device, bytes, down, stream));
    wait();
    EXPECT(is_ramp(host, first));
    std::memset(host, 0, bytes);
    HIP(hipDeviceSynchronize());
}

static void waits()
{
    hipStream_t stream = new_stream(), other = new_stream(), blocking = new_stream(0);
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    int *spare = upload(ramp(count, 0));
    download_then(nullptr, 1, [&] { HIP(hipStreamSynchronize(nullptr)); });
    download_then(stream, 2, [&] { HIP(hipDeviceSynchronize()); });
    download_then(stream, 3, [&] {
        while (hipStreamQuery(stream) != hipSuccess)
            usleep(200);
    });
    download_then(stream, 4, [&] {
        HIP(hipEventRecord(event, stream));
        HIP(hipEventSynchronize(event));
    });
    download_then(stream, 5, [&] {
        HIP(hipEventRecord(event, stream));
        HIP(hipStreamWaitEvent(other, event, 0));
        HIP(hipStreamSynchronize(other));
    });
    download_then(blocking, 6, [&] { HIP(hipMemcpy(spare, ramp(count, 0).data(), bytes, up)); });
    download_then(stream, 7,
                  [&] { std::thread([&] { HIP(hipStreamSynchronize(stream)); }).join(); });
    download_then(hipStreamPerThread, 8, [&] { HIP(hipStreamSynchronize(hipStreamPerThread)); });
    download_then(stream, 9, [&] {
        HIP(hipStreamSynchronize(other));
        HIP(hipStreamSynchronize(stream));
    });
    download_then(stream, 10, [&] { HIP(hipFree(spare)); });
}

// The upload's source does not exist yet when it is queued.
static void chain()
{
    hipStream_t stream = new_stream();
    int *first = upload(ramp(count, 7)), *second = device_array<int>(2 * count);
    int *host = pinned_array<int>(2 * count);
    put_ramp(host + count, 7 + count);
    HIP(hipMemcpyAsync(host, first, bytes, down, stream));
    HIP(hipMemcpyAsync(second, host, 2 * bytes, up, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(second, 2 * count) == ramp(2 * count, 7));
}

static void pageable_async()
{
    hipStream_t stream = new_stream();
    int *device = device_array<int>(count);
    std::vector<int> host = ramp(count, 3);
    HIP(hipMemcpyAsync(device, host.data(), bytes, up, stream));
    host.assign(count, 0);
    HIP(hipMemcpyAsync(host.data(), device, bytes, down, stream));
    EXPECT(host == ramp(count, 3));

    std::vector<int> back(2 * count);
    host = ramp(count, 9);
    HIP(hipMemcpy2DAsync(device, 32, host.data(), 32, 32, 8, up, stream));
    HIP(hipMemcpy2DAsync(back.data(), 64, device, 32, 32, 8, down, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(back[16] == 9 + 8 && back[8] == 0);
}

// Pitch above width, an offset on each axis, and nothing readable after the last row.
static void volume()
{
    const size_t width = 20, rows = 3, slices = 2, pitch = 48, height = 5, page = 4096;
    const size_t first = height * pitch + 2 * pitch + 4;
    const size_t end = first + (slices - 1) * height * pitch + (rows - 1) * pitch + width;
    char *block = static_cast<char *>(
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(mprotect(block + page, page, PROT_NONE) == 0);
    char *host = block + page - end - 256;
    for (size_t i = 0; i < end; i++)
        host[i] = static_cast<char>(i);

    hipMemcpy3DParms in = {};
    in.extent = make_hipExtent(width, rows, slices);
    HIP(hipMalloc3D(&in.dstPtr, in.extent));
    in.srcPtr = make_hipPitchedPtr(host, pitch, pitch, height);
    in.srcPos = make_hipPos(4, 2, 1);
    in.kind = up;
    HIP(hipMemcpy3D(&in));

    std::vector<char> back(width * rows * slices);
    hipMemcpy3DParms out = {};
    out.srcPtr = in.dstPtr;
    out.dstPtr = make_hipPitchedPtr(back.data(), width, width, rows);
    out.extent = in.extent;
    out.kind = down;
    HIP(hipMemcpy3D(&out));
    EXPECT(back.front() == host[first] && back.back() == host[end - 1]);
}

static void driver_pitch()
{
    hipDeviceptr_t device;
    size_t pitch;
    HIP(hipMemAllocPitch(&device, &pitch, 100, 7, 4));
    HIP(hipMemset2D(device, pitch, 0x33, 100, 7));
    std::vector<char> back(128 * 9);
    hip_Memcpy2D copy = {};
    copy.srcMemoryType = hipMemoryTypeDevice;
    copy.srcDevice = device;
    copy.srcPitch = pitch;
    copy.dstMemoryType = hipMemoryTypeHost;
    copy.dstHost = back.data();
    copy.dstPitch = 128;
    copy.dstXInBytes = 8;
    copy.dstY = 1;
    copy.WidthInBytes = 100;
    copy.Height = 7;
    HIP(hipMemcpyParam2D(&copy));
    EXPECT(back[128 + 7] == 0 && back[128 + 8] == 0x33);
    HIP(hipFree(device));
}

// Only the allocation has this width, so that a test can find it in the archive.
static void wide_rows()
{
    void *device;
    size_t pitch;
    std::vector<int> rows = ramp(16 * 250, 0), back(rows.size());
    HIP(hipMallocPitch(&device, &pitch, 1001, 16));
    HIP(hipMemcpy2D(device, pitch, rows.data(), 1000, 1000, 16, up));
    HIP(hipMemcpy2D(back.data(), 1000, device, pitch, 1000, 16, down));
    EXPECT(back == rows);
}

// None of these moves a byte, and the memory is then as good as before.
static void refused()
{
    int *device = upload(ramp(count, 4)), *pinned = pinned_array<int>(count), pageable[count];
    int *wild = reinterpret_cast<int *>(uintptr_t{1} << 60);
    hipStream_t stream = new_stream();
    HIP(hipMemcpy(pageable, device, 0, down));
    EXPECT(hipMemcpyAsync(pinned, device, 2 * bytes, down, stream) != hipSuccess);
    EXPECT(hipMemcpy(wild, device, 2 * bytes, down) != hipSuccess);
    EXPECT(hipHostUnregister(pageable) != hipSuccess);
    HIP(hipMemcpyAsync(pinned, device, bytes, down, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(is_ramp(pinned, 4));
}

// These extents count elements, not bytes.
static void array()
{
    hipChannelFormatDesc format = hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindSigned);
    std::vector<int> values = ramp(count, 5), back(count);
    hipMemcpy3DParms in = {}, out = {};
    in.extent = out.extent = make_hipExtent(4, 4, 4);
    HIP(hipMalloc3DArray(&in.dstArray, &format, in.extent, 0));
    in.srcPtr = make_hipPitchedPtr(values.data(), 16, 4, 4);
    in.kind = up;
    HIP(hipMemcpy3D(&in));
    out.srcArray = in.dstArray;
    out.dstPtr = make_hipPitchedPtr(back.data(), 16, 4, 4);
    out.kind = down;
    HIP(hipMemcpy3D(&out));
    EXPECT(back == values);
}

static void fill_pinned()
{
    int *host = pinned_array<int>(count), *device = device_array<int>(count);
    HIP(hipMemset(host, 1, bytes));
    EXPECT(host[count - 1] == 0x01010101);
    host[0] = 5;
    HIP(hipMemcpy(device, host, bytes, up));
    EXPECT(download(device, 2) == (std::vector<int>{5, 0x01010101}));
}

// Calls that write host memory and name no stream. They are over when they return.
static void blocking()
{
    int *device = upload(ramp(count, 0)), *pinned = pinned_array<int>(count), *managed;
    std::vector<int> registered(count);
    HIP(hipMallocManaged(reinterpret_cast<void **>(&managed), bytes));
    HIP(hipHostRegister(registered.data(), bytes, 0));
    for (int *host : {pinned, managed, registered.data()}) {
        HIP(hipMemset(host, 1, bytes));
        EXPECT(host[count - 1] == 0x01010101);
        HIP(hipMemset2D(host, 64, 2, 32, 4));
        EXPECT(host[0] == 0x02020202);
        HIP(hipMemcpy2D(host, 64, device, 32, 32, 4, hipMemcpyDefault));
        EXPECT(host[48] == 24);
        HIP(hipMemcpy(host, device, bytes, hipMemcpyDefault));
        EXPECT(is_ramp(host, 0));
    }
    HIP(hipHostUnregister(registered.data()));
}

// A pitched copy that is said to stay on the device may return before it has run.
static void called_on_device()
{
    int *device = upload(ramp(count, 0)), *pinned = pinned_array<int>(count), *managed;
    HIP(hipMallocManaged(reinterpret_cast<void **>(&managed), bytes));
    for (int *host : {pinned, managed}) {
        HIP(hipMemcpy2D(host, 32, device, 32, 32, bytes / 32, hipMemcpyDeviceToDevice));
        HIP(hipDeviceSynchronize());
        EXPECT(is_ramp(host, 0));
    }
    hip_Memcpy2D copy = {};
    copy.srcMemoryType = copy.dstMemoryType = hipMemoryTypeDevice;
    copy.srcDevice = upload(ramp(count, 5));
    copy.dstDevice = pinned;
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes = 32;
    copy.Height = bytes / 32;
    HIP(hipMemcpyParam2D(&copy));
    HIP(hipDeviceSynchronize());
    EXPECT(is_ramp(pinned, 5));
}

static void captured()
{
    hipStream_t stream = new_stream();
    int *in = pinned_array<int>(count), *out = pinned_array<int>(count);
    int *device = device_array<int>(count);
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMemcpyAsync(device, in, bytes, up, stream));
    HIP(hipMemcpyAsync(out, device, bytes, down, stream));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int round = 0; round < 3; round++) {
        put_ramp(in, round);
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(is_ramp(out, round));
    }
}

// Nodes on pageable memory. After the update, the old target is the program's again.
static void retargeted()
{
    static int in[count], old_out[count], new_out[count];
    hipStream_t stream = new_stream();
    int *device = device_array<int>(count);
    hipGraph_t graph;
    hipGraphNode_t copy_in, copy_out;
    hipGraphExec_t exec;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddMemcpyNode1D(&copy_in, graph, nullptr, 0, device, in, bytes, up));
    HIP(hipGraphAddMemcpyNode1D(&copy_out, graph, &copy_in, 1, old_out, device, bytes, down));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    for (int *out : {old_out, new_out}) {
        put_ramp(in, out == old_out);
        put_ramp(old_out, 99);
        HIP(hipGraphExecMemcpyNodeSetParams1D(exec, copy_out, out, device, bytes, down));
        HIP(hipGraphLaunch(exec, stream));
        HIP(hipStreamSynchronize(stream));
        EXPECT(is_ramp(out, out == old_out));
    }
}

// A graph of one node, which downloads a ramp.
struct Download {
    int *device, *out = pinned_array<int>(count);
    hipGraph_t graph;
    hipGraphNode_t node;

    explicit Download(int first) : device(upload(ramp(count, first)))
    {
        HIP(hipGraphCreate(&graph, 0));
        HIP(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, out, device, bytes, down));
    }
};

static hipGraphExec_t instantiate(hipGraph_t graph)
{
    hipGraphExec_t exec;
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    return exec;
}

static hipGraphNode_t root_of(hipGraph_t graph)
{
    hipGraphNode_t node;
    size_t nodes = 1;
    HIP(hipGraphGetRootNodes(graph, &node, &nodes));
    return node;
}

static hipGraph_t clone_of(hipGraph_t graph)
{
    hipGraph_t clone;
    HIP(hipGraphClone(&clone, graph));
    return clone;
}

static void expect_launch(hipGraphExec_t exec, const int *out, int first)
{
    static hipStream_t stream = new_stream();
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(is_ramp(out, first));
}

static void retarget_and_launch(hipGraph_t graph, hipGraphNode_t node, int first)
{
    int *out = pinned_array<int>(count);
    HIP(hipGraphMemcpyNodeSetParams1D(node, out, upload(ramp(count, first)), bytes, down));
    expect_launch(instantiate(graph), out, first);
}

// Each launch downloads one ramp, through a node whose handle was come by in another way.
static void edited()
{
    Download original(1);
    hipGraph_t clone = clone_of(original.graph), second = clone_of(clone), parent, child;
    hipGraphNode_t node;
    size_t nodes = 1;
    HIP(hipGraphGetNodes(clone, &node, &nodes));
    retarget_and_launch(clone, node, 2);
    HIP(hipGraphNodeFindInClone(&node, node, second));
    retarget_and_launch(second, node, 3);
    clone = clone_of(original.graph);
    retarget_and_launch(clone, root_of(clone), 4);

    HIP(hipGraphCreate(&parent, 0));
    HIP(hipGraphAddChildGraphNode(&node, parent, nullptr, 0, original.graph));
    expect_launch(instantiate(parent), original.out, 1);
    HIP(hipGraphChildGraphNodeGetGraph(node, &child));
    retarget_and_launch(parent, root_of(child), 5);

    hipStream_t stream = new_stream();
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMemcpyAsync(original.out, original.device, bytes, down, stream));
    HIP(hipStreamEndCapture(stream, &clone));
    retarget_and_launch(clone, root_of(clone), 6);

    Download update(7), last(8);
    hipGraphExec_t exec = instantiate(original.graph);
    hipGraphExecUpdateResult result;
    HIP(hipGraphExecUpdate(exec, update.graph, &node, &result));
    HIP(hipGraphDestroy(update.graph));
    expect_launch(exec, update.out, 7);
    HIP(hipGraphExecMemcpyNodeSetParams1D(exec, original.node, last.out, last.device, bytes, down));
    expect_launch(exec, last.out, 8);
}

static void edited_exec()
{
#if HIP_VERSION >= 50700000
    Download original(1), update(9);
    hipGraph_t parent;
    hipGraphNode_t node;
    HIP(hipGraphCreate(&parent, 0));
    HIP(hipGraphAddChildGraphNode(&node, parent, nullptr, 0, original.graph));
    hipGraphExec_t exec = instantiate(parent);
    HIP(hipGraphExecChildGraphNodeSetParams(exec, node, update.graph));
    expect_launch(exec, update.out, 9);

    exec = instantiate(update.graph);
    put_ramp(update.out, 0);
    HIP(hipGraphNodeSetEnabled(exec, update.node, 0));
    expect_launch(exec, update.out, 0);
    HIP(hipGraphExecDestroy(exec));
#endif
}

static void poll(const int *word, int value)
{
    while (__atomic_load_n(word, __ATOMIC_SEQ_CST) != value)
        usleep(100);
}

// The CPU watches for three downloads, and no call waits for them.
static void unwaited()
{
    static int pageable[2 * count];
    hipStream_t stream = new_stream();
    Download graphed(1);
    int *pair = pinned_array<int>(2 * count);
    graphed.out[count - 1] = pair[2 * count - 1] = 0;
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    HIP(hipMemcpyAsync(pair, graphed.device, bytes, down, stream));
    HIP(hipEventRecord(event, stream));
    HIP(hipMemcpyDtoHAsync(pair + count, graphed.device, bytes, stream));
    HIP(hipEventSynchronize(event));
    poll(pair + 2 * count - 1, count);
    HIP(hipMemcpy2DAsync(pageable, 64, graphed.device, 32, 32, 8, down, stream));
    poll(pageable + 7 * 16 + 7, count);
    HIP(hipGraphLaunch(instantiate(graphed.graph), stream));
    poll(graphed.out + count - 1, count);
}

static void batch()
{
#if HIP_VERSION >= 70100000
    hipStream_t stream = new_stream();
    int *device = device_array<int>(2 * count), *pinned = pinned_array<int>(count);
    std::vector<int> pageable = ramp(count, 0);
    put_ramp(pinned, count);
    void *targets[] = {device, device + count}, *sources[] = {pageable.data(), pinned};
    size_t sizes[] = {bytes, bytes}, failed;
    HIP(hipMemcpyBatchAsync(targets, sources, sizes, 2, nullptr, nullptr, 0, &failed, stream));
    HIP(hipStreamSynchronize(stream));
    EXPECT(download(device, 2 * count) == ramp(2 * count, 0));
#endif
}

static void large()
{
    const size_t values = (3 << 20) / sizeof(int) + 5;
    EXPECT(download(upload(ramp(values, 0)), values) == ramp(values, 0));
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(waits), MODE(chain), MODE(pageable_async), MODE(volume),
                      MODE(driver_pitch), MODE(array), MODE(fill_pinned), MODE(captured),
                      MODE(retargeted), MODE(blocking), MODE(batch), MODE(wide_rows), MODE(refused),
                      MODE(edited), MODE(edited_exec), MODE(unwaited), MODE(large),
                      MODE(called_on_device)});
}

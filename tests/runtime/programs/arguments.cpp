// Calls whose arguments take some walking, and calls that fail.
#include "modes.h"

#include <cerrno>
#include <sys/mman.h>
#include <unistd.h>

// The last bytes before an unreadable page.
template <typename T> static T *before_edge(size_t size)
{
    char *pages = static_cast<char *>(
        mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(mprotect(pages + 4096, 4096, PROT_NONE) == 0);
    return reinterpret_cast<T *>(pages + 4096 - size);
}

static void deep(char **)
{
    char *name = before_edge<char>(200);
    HIP(hipDeviceGetName(name, 200, 0));
    std::printf("%s\n", name);

    int *values = device_array<int>(64);
    hipGraph_t graph;
    hipGraphNode_t first, second, nodes[8];
    hipMemsetParams fill = {};
    fill.dst = values;
    fill.elementSize = 4;
    fill.width = 64;
    fill.height = 1;
    fill.value = 77;
    HIP(hipGraphCreate(&graph, 0));
    HIP(hipGraphAddEmptyNode(&first, graph, nullptr, 0));
    HIP(hipGraphAddMemsetNode(&second, graph, &first, 1, &fill));
    size_t count = 0;
    HIP(hipGraphGetNodes(graph, nullptr, &count));
    count = 8;
    HIP(hipGraphGetNodes(graph, nodes, &count));

    int *ordinal = before_edge<int>(sizeof(int));
    HIP(hipPointerGetAttribute(ordinal, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, values));

    // This struct grew, and its enum was renumbered, in HIP 6.
    std::vector<int> source = ramp(64, 0);
    HIP_MEMCPY3D *copy = before_edge<HIP_MEMCPY3D>(sizeof *copy);
    copy->srcMemoryType = hipMemoryTypeHost;
    copy->srcHost = source.data();
    copy->dstMemoryType = hipMemoryTypeDevice;
    copy->dstDevice = values;
    copy->srcPitch = copy->dstPitch = copy->WidthInBytes = 32;
    copy->srcHeight = copy->dstHeight = copy->Height = 4;
    copy->Depth = 2;
    HIP(hipDrvMemcpy3D(copy));
}

// Each is refused for another argument, before the runtime follows the bad pointer.
static void bad_pointers(char **)
{
    char *unended = before_edge<char>(4);
    std::memset(unended, 'k', 4);
    hipGraphNode_t node;

    EXPECT(hipModuleGetFunction(nullptr, nullptr, unended) != hipSuccess);
    EXPECT(hipModuleLoadData(nullptr, before_edge<void>(0)) != hipSuccess);
    EXPECT(hipModuleLoad(nullptr, before_edge<char>(0)) != hipSuccess);
    EXPECT(hipExtStreamCreateWithCUMask(nullptr, 0xffffffff, before_edge<uint32_t>(8)) !=
           hipSuccess);
    EXPECT(hipGraphAddMemsetNode(&node, nullptr, before_edge<hipGraphNode_t>(8), 2,
                                 before_edge<hipMemsetParams>(8)) != hipSuccess);
    EXPECT(hipLaunchKernel(nullptr, dim3(1), dim3(1), before_edge<void *>(0), 0, nullptr) !=
           hipSuccess);
}

// Null pointers, unreadable counts, and `extra` arrays that are not well formed.
static void odd_pointers(char **)
{
    hipGraphNode_t nodes[2];
    size_t size = 0;
    void *unknown_key[] = {reinterpret_cast<void *>(9), nullptr};
    void *unreadable_size[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, nodes, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                               before_edge<void>(0), HIP_LAUNCH_PARAM_END};
    void **unended = before_edge<void *>(sizeof(void *));

    *unended = HIP_LAUNCH_PARAM_BUFFER_POINTER;
    EXPECT(hipModuleGetFunction(nullptr, nullptr, nullptr) != hipSuccess);
    EXPECT(hipModuleLoadData(nullptr, nullptr) != hipSuccess);
    EXPECT(hipModuleLoad(nullptr, nullptr) != hipSuccess);
    EXPECT(hipGetSymbolSize(&size, static_cast<const void *>(nullptr)) != hipSuccess);
    EXPECT(hipGraphGetNodes(nullptr, nodes, before_edge<size_t>(0)) != hipSuccess);
    for (void **extra : {unknown_key + 0, unended, unreadable_size + 0}) {
        EXPECT(hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra) !=
               hipSuccess);
    }
}

#if HIP_VERSION >= 60400000
// Usage: ELF_FILE. With no state to add them to, the runtime reads none of these.
static void link_inputs(char **path)
{
    const auto type = hipJitInputSpirv;

    for (void *data : {static_cast<void *>(nullptr), before_edge<void>(8)})
        EXPECT(hipLinkAddData(nullptr, type, data, 16, "", 0, nullptr, nullptr) != hipSuccess);
    for (const char *file : {"missing", static_cast<const char *>(*path)})
        EXPECT(hipLinkAddFile(nullptr, type, file, 0, nullptr, nullptr) != hipSuccess);
}
#else
static void link_inputs(char **)
{
    EXPECT(!"this release has a linker");
}
#endif

static void no_device(char **)
{
    int count = 0;

    std::printf("%d\n", hipPeekAtLastError());
    std::printf("%d\n", hipGetDeviceCount(&count));
    std::printf("%d\n", hipGetLastError());
}

// A range of many pages is probed in another way. Only the first of these lists can be read whole.
static void long_lists(char **)
{
    const size_t page = 4096, size = 32 * page;
    int file = memfd_create("list", 0);
    auto map = [&] {
        return static_cast<char *>(mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0));
    };
    auto pass = [](char *list) {
        hipGraphNode_t node;
        EXPECT(hipGraphAddEmptyNode(&node, nullptr, reinterpret_cast<hipGraphNode_t *>(list + 8),
                                    size / 8 - 1) != hipSuccess);
    };
    char *whole = map(), *guarded = map(), *holed = map();

    EXPECT(ftruncate(file, size) == 0);
    pass(whole);
    EXPECT(mprotect(guarded + size - page, page, PROT_NONE) == 0);
    pass(guarded);
    EXPECT(munmap(holed + size / 2, page) == 0);
    pass(holed);
    // Still mapped, but beyond the end of its file.
    EXPECT(ftruncate(file, size - page) == 0);
    pass(whole);
}

static void show_errors()
{
    int peeked = hipPeekAtLastError();
    int taken = hipGetLastError();
    std::printf("%d %d %d\n", peeked, taken, hipGetLastError());
}

// While any stream is being captured, capture asks about the stream of a fill of host memory.
// Before HIP 7 that destroys the last error, which HIP 5.2's captured fill would have left alone.
static void last_error_in_graph()
{
    int *host = pinned_array<int>(1), ordinal;
    hipStream_t captured, plain;
    hipGraph_t graph;
    auto fill_after_error = [&](hipStream_t stream) {
        (void)hipSetDevice(99);
        HIP(hipMemsetAsync(host, 0, sizeof *host, stream));
    };

    HIP(hipStreamCreate(&captured));
    HIP(hipStreamCreate(&plain));
    HIP(hipStreamBeginCapture(captured, hipStreamCaptureModeRelaxed));
    fill_after_error(plain);
    show_errors();
    fill_after_error(captured);
    HIP(hipMemsetAsync(host, 0, sizeof *host, captured));
    (void)hipGetErrorName(hipSuccess);
    show_errors();
    for (int *answer : {&ordinal, static_cast<int *>(nullptr)}) {
        fill_after_error(captured);
        (void)hipGetDevice(answer);
        show_errors();
    }
    HIP(hipStreamEndCapture(captured, &graph));
    HIP(hipStreamSynchronize(plain));
}

// Capture asks the runtime its own questions at the first call, and at a change of device.
static void last_error(char **)
{
    int here = 1, there = 0;

    (void)hipSetDevice(99);
    (void)hipGetErrorString(hipErrorNotReady);
    show_errors();
    (void)hipSetDevice(99);
    (void)hipSetDevice(0);
    show_errors();
    (void)hipSetDevice(99);
    (void)hipMemcpy(&there, &here, sizeof here, hipMemcpyDefault);
    show_errors();
    (void)hipMemcpy(&there, &here, sizeof here, hipMemcpyDefault);
    show_errors();
    (void)hipMemcpy(nullptr, &here, sizeof here, hipMemcpyDefault);
    show_errors();
    last_error_in_graph();
}

// Capture opens its files at the first call, and probes each pointer with a system call that fails.
static void error_number(char **)
{
    static int count;

    errno = EDOM;
    (void)hipGetErrorName(hipSuccess);
    EXPECT(errno == EDOM);
    HIP(hipGetDeviceCount(&count));
    errno = EDOM;
    HIP(hipGetDeviceCount(&count));
    EXPECT(errno == EDOM);
}

static void on_stream(hipStream_t, hipError_t, void *)
{
}

static void on_node(void *)
{
}

static void callbacks(char **)
{
    hipHostNodeParams host = {on_node, nullptr};
    hipGraphNode_t node;

    EXPECT(hipGraphAddHostNode(&node, nullptr, nullptr, 0, &host) != hipSuccess);
    EXPECT(hipStreamAddCallback(nullptr, nullptr, nullptr, 0) != hipSuccess);
    HIP(hipStreamAddCallback(nullptr, on_stream, nullptr, 0));
    HIP(hipStreamAddCallback(nullptr, on_stream, nullptr, 0));
    HIP(hipDeviceSynchronize());
}

// Naming an error does not start the runtime, so it still heeds the environment afterwards.
static void late_environment(char **)
{
    int count = 0;

    (void)hipGetErrorName(hipSuccess);
    setenv("HIP_VISIBLE_DEVICES", "1", 1);
    HIP(hipGetDeviceCount(&count));
    EXPECT(count == 1);
}

#if HIP_VERSION >= 60200000
static void entry_point(char **)
{
    void *found = nullptr;
    hipDeviceProp_t properties;

    HIP(hipGetProcAddress("hipGetDeviceProperties", &found, HIP_VERSION / 100000, 0, nullptr));
    HIP(reinterpret_cast<hipError_t (*)(hipDeviceProp_t *, int)>(found)(&properties, 0));
}
#else
static void entry_point(char **)
{
    EXPECT(!"this release has hipGetProcAddress");
}
#endif

int main(int argc, char **argv)
{
    return run_mode(argc, argv,
                    {MODE(deep), MODE(bad_pointers), MODE(long_lists), MODE(odd_pointers),
                     MODE(link_inputs), MODE(no_device), MODE(last_error), MODE(callbacks),
                     MODE(late_environment), MODE(entry_point), MODE(error_number)});
}

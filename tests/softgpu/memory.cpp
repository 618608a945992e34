// Devices, memory and modules, as host code sees them.
#include "modes.h"

#include <fstream>
#include <iterator>
#include <set>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

static void describe()
{
    int count = 0;
    HIP(hipGetDeviceCount(&count));
    for (int device = 0; device < count; device++) {
        hipDeviceProp_t about;
        HIP(hipGetDeviceProperties(&about, device));
        std::printf("%s, %s, %zu MiB, %d units\n", about.name, about.gcnArchName,
                    about.totalGlobalMem >> 20, about.multiProcessorCount);
    }
}

static void unreadable()
{
    int ends[2];
    EXPECT(pipe(ends) == 0);
    EXPECT(write(ends[1], upload(ramp(4, 0)), 1) == -1);
}

// Needs --large-bar.
static void readable()
{
    int *values = upload(ramp(4, 0));
    HIP(hipDeviceSynchronize());
    EXPECT(values[3] == 3);
    values[0] = 9;
    EXPECT(download(values, 1)[0] == 9);
}

static void links()
{
    const uint32_t xgmi = 4;
    int count = 0;
    HIP(hipGetDeviceCount(&count));
    for (int device = 1; device < count; device++) {
        uint32_t type = 0, hops = 0;
        HIP(hipExtGetLinkTypeAndHopCount(0, device, &type, &hops));
        EXPECT(type == xgmi && hops == 1);
    }
    int *first = upload(ramp(4, 0));
    HIP(hipSetDevice(count - 1));
    int *last = device_array<int>(4);
    HIP(hipMemcpyPeer(last, count - 1, first, 0, 4 * sizeof(int)));
    EXPECT(download(last, 4) == ramp(4, 0));
    std::printf("%d GPUs\n", count);
}

static void loaded_rocr()
{
    std::set<std::string> paths;
    HIP(hipInit(0));
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.find("libhsa-runtime64") != std::string::npos)
            paths.insert(line.substr(line.find('/')));
    }
    for (const std::string &path : paths)
        std::puts(path.c_str());
}

static void fork_and_exit()
{
    int *values = upload(ramp(4, 0));
    HIP(hipMemset(values, 0, sizeof(int)));
    if (fork() == 0)
        std::exit(0);
    EXPECT(wait(nullptr) > 0);
    EXPECT(download(values, 4) == ramp(4, 0));
}

static void fresh()
{
    for (size_t size : {100, 5 << 20}) {
        uint8_t *used = upload(std::vector<uint8_t>(size, 1));
        HIP(hipFree(used));
        EXPECT(download(device_array<uint8_t>(size), size) == std::vector<uint8_t>(size, 0xcd));
    }
}

static size_t free_memory()
{
    size_t free = 0, total = 0;
    HIP(hipMemGetInfo(&free, &total));
    return free;
}

// Needs --memory 256M.
static void exhaustion()
{
    void *more = nullptr;
    size_t before = free_memory();
    char *most = device_array<char>(160 << 20);
    EXPECT(before - free_memory() == 160 << 20);
    EXPECT(hipMalloc(&more, 100 << 20) == hipErrorOutOfMemory);
    HIP(hipFree(most));
    EXPECT(free_memory() == before);
    HIP(hipMalloc(&more, 100 << 20));
}

static void many_allocations()
{
    std::vector<int *> all(100000);
    for (int *&one : all)
        one = device_array<int>(1);
    for (int i = 0; i < 100000; i += 997)
        HIP(hipMemcpy(all[i], &i, sizeof(i), hipMemcpyHostToDevice));
    for (int i = 0; i < 100000; i += 997)
        EXPECT(download(all[i], 1)[0] == i);
}

static void spacing()
{
    char *first = device_array<char>(100);
    char *second = device_array<char>(100);
    std::printf("%td\n", second - first);
}

static void address()
{
    std::printf("%p\n", static_cast<void *>(device_array<char>(100)));
}

static void fills_and_copies()
{
    const size_t size = (3 << 20) + 40;
    std::vector<uint8_t> expected(size, 0xcd);
    uint8_t *bytes = device_array<uint8_t>(size);
    // HIP 5.2.3 overruns an unaligned fill that ends before the next multiple of 8, so none does.
    for (size_t start : {0, 1, 4, 16}) {
        for (size_t length : {size_t{9}, size_t{4096}, size - 16, size - 21}) {
            uint8_t value = start + length;
            HIP(hipMemset(bytes + start, value, length));
            std::memset(&expected[start], value, length);
            EXPECT(download(bytes, size) == expected);
        }
    }
    HIP(hipMemsetD32(bytes + 4, 0x04030201, 600001));
    HIP(hipMemsetD16(bytes + 2, 0x0605, 1001));
    for (size_t i = 0; i < 4 * 600001; i++)
        expected[4 + i] = 1 + i % 4;
    for (size_t i = 0; i < 2 * 1001; i++)
        expected[2 + i] = 5 + i % 2;
    EXPECT(download(bytes, size) == expected);

    for (size_t i = 0; i < size; i++)
        expected[i] = i * 2654435761u >> 13;
    const std::vector<uint8_t> pattern = expected;
    uint8_t *source = upload(pattern);
    HIP(hipMemcpy(bytes, source, size, hipMemcpyDeviceToDevice));
    for (size_t start : {1, 4, 16}) {
        for (size_t length : {size - 40, size - 44, size - 47}) {
            HIP(hipMemcpy(bytes + start, source + 2 * start, length, hipMemcpyDeviceToDevice));
            std::memcpy(&expected[start], &pattern[2 * start], length);
            EXPECT(download(bytes, size) == expected);
        }
    }
}

// One piece of memory, mapped twice in a reservation. Prints whether the hint was honoured.
static void virtual_memory()
{
    const size_t size = 2 << 20;
    char *const hint =
        reinterpret_cast<char *>(0x123400000000); // NOLINT(performance-no-int-to-ptr)
    hipMemAllocationProp kind = {};
    hipMemAccessDesc access = {};
    hipMemGenericAllocationHandle_t handle;
    void *start = nullptr;
    kind.type = hipMemAllocationTypePinned;
    kind.location.type = access.location.type = hipMemLocationTypeDevice;
    access.flags = hipMemAccessFlagsProtReadWrite;
    HIP(hipMemAddressReserve(&start, 2 * size, 0, hint, 0));
    HIP(hipMemCreate(&handle, size, &kind, 0));
    char *halves[] = {static_cast<char *>(start), static_cast<char *>(start) + size};
    for (char *half : halves) {
        HIP(hipMemMap(half, size, 0, handle, 0));
        HIP(hipMemSetAccess(half, size, &access, 1));
    }
    HIP(hipMemset(halves[0], 7, size));
    EXPECT(download(halves[1], size) == std::vector<char>(size, 7));
    for (char *half : halves)
        HIP(hipMemUnmap(half, size));
    HIP(hipMemRelease(handle));
    HIP(hipMemAddressFree(start, 2 * size));
    std::puts(start == hint ? "honoured" : "refused");
}

static void no_arrays()
{
    hipChannelFormatDesc format = hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindFloat);
    hipArray_t array;
    EXPECT(hipMallocArray(&array, &format, 8, 8, 0) != hipSuccess);
}

// Loads module.co, and prints whether its saxpy was found.
static void load_module()
{
    std::ifstream file("module.co", std::ios::binary);
    std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    hipModule_t module;
    hipFunction_t function;
    bool is_loaded = hipModuleLoadData(&module, bytes.data()) == hipSuccess &&
                     hipModuleGetFunction(&function, module, "saxpy") == hipSuccess;
    std::puts(is_loaded ? "loaded" : "refused");
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(describe), MODE(unreadable), MODE(readable), MODE(links),
                      MODE(loaded_rocr), MODE(fork_and_exit), MODE(fresh), MODE(exhaustion),
                      MODE(many_allocations), MODE(spacing), MODE(address), MODE(fills_and_copies),
                      MODE(virtual_memory), MODE(no_arrays), MODE(load_module)});
}

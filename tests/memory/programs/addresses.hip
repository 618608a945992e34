// Memory that replay can find only at its recorded address.
#include "modes.h"

#include <random>

const uintptr_t mask = 0x5555555555555555;

__global__ void store_through(uintptr_t disguised, int value)
{
    *reinterpret_cast<int *>(disguised ^ mask) = value;
}

static void use_disguised(void *memory, hipStream_t stream = nullptr)
{
    static int value;
    int stored = 0;
    store_through<<<1, 1, 0, stream>>>(reinterpret_cast<uintptr_t>(memory) ^ mask, ++value);
    HIP(hipStreamSynchronize(stream));
    HIP(hipMemcpy(&stored, memory, sizeof(int), hipMemcpyDefault));
    EXPECT(stored == value);
}

// Every kind and size, made and freed at random on each GPU, so that addresses change hands.
static void churn()
{
    enum Kind {
        device,
        fine_grained,
        pinned,
        managed,
        pooled,
        kinds
    };
    struct Live {
        void *memory;
        unsigned kind;
        int gpu;
    };
    std::mt19937 random;
    std::vector<Live> all;
    int gpus = 0;
    HIP(hipGetDeviceCount(&gpus));
    std::vector<hipStream_t> streams(gpus);
    for (int gpu = 0; gpu < gpus; gpu++) {
        HIP(hipSetDevice(gpu));
        HIP(hipStreamCreate(&streams[gpu]));
    }
    for (int round = 0; round < 600; round++) {
        Live made = {nullptr, unsigned(random() % kinds), int(random() % gpus)};
        size_t size = 4 + random() % (size_t{16} << random() % 20);
        HIP(hipSetDevice(made.gpu));
        HIP(made.kind == device ? hipMalloc(&made.memory, size)
            : made.kind == fine_grained
                ? hipExtMallocWithFlags(&made.memory, size, hipDeviceMallocFinegrained)
            : made.kind == pinned  ? hipHostMalloc(&made.memory, size)
            : made.kind == managed ? hipMallocManaged(&made.memory, size)
                                   : hipMallocAsync(&made.memory, size, streams[made.gpu]));
        all.push_back(made);
        if (made.kind != pinned && made.kind != managed && round % 16 == 0)
            use_disguised(made.memory, streams[made.gpu]);
        while (!all.empty() && random() % 9 < 4) {
            std::swap(all[random() % all.size()], all.back());
            Live ended = all.back();
            all.pop_back();
            HIP(hipSetDevice(ended.gpu));
            HIP(ended.kind == pinned   ? hipHostFree(ended.memory)
                : ended.kind == pooled ? hipFreeAsync(ended.memory, streams[ended.gpu])
                                       : hipFree(ended.memory));
        }
    }
}

__device__ int counter;

static void global()
{
    void *address;
    HIP(hipGetSymbolAddress(&address, HIP_SYMBOL(counter)));
    use_disguised(address);
}

__global__ void read_next(const volatile int *values, int count, int *last)
{
    (void)values[count];
    *last = values[count - 1];
}

// ROCr carves small allocations out of larger blocks, so these reads pass.
static void harmless_overrun()
{
    int *values = upload(ramp(1024, 0));
    int *last = device_array<int>(1);
    read_next<<<1, 1>>>(values, 1024 + 8 * 1024, last);
    read_next<<<1, 1>>>(values, 1024, last);
    EXPECT(download(last, 1)[0] == 1023);
}

static void fill_past_end()
{
    char *bytes = device_array<char>(100);
    EXPECT(hipMemset(bytes + 200, 1, 50) == hipErrorInvalidValue);
}

static void print_address()
{
    int *values = upload(ramp(4, 0));
    EXPECT(download(values, 4) == ramp(4, 0));
    std::printf("%p\n", static_cast<void *>(values));
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(churn), MODE(global), MODE(harmless_overrun), MODE(fill_past_end),
                      MODE(print_address)});
}

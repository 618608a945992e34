// Programs that a GPU must stop, and the memory checks that a replayer can ask for.
#include "common/memory_check.h"
#include "modes.h"

#include <dlfcn.h>
#include <mutex>
#include <set>
#include <sys/mman.h>

extern "C" __global__ void poke(int *values, long index)
{
    if (blockIdx.x == 2 && threadIdx.x == 70)
        values[index] = 1;
}

static void poke_and_wait(int *values, long index)
{
    poke<<<3, 128>>>(values, index);
    HIP(hipDeviceSynchronize());
}

static void overrun()
{
    int *values = device_array<int>(1000);
    std::printf("%p\n", static_cast<void *>(values));
    std::fflush(stdout);
    poke_and_wait(values, 1030);
}

static void underrun()
{
    poke_and_wait(device_array<int>(1000), -2);
}

static void after_free()
{
    int *values = device_array<int>(1000);
    poke_and_wait(values, 0);
    HIP(hipFree(values));
    poke_and_wait(values, 0);
}

static void pageable()
{
    poke_and_wait(std::vector<int>(4).data(), 0);
}

static int *read_only_pages(size_t size)
{
    void *pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(pages != MAP_FAILED);
    return static_cast<int *>(pages);
}

static void read_only()
{
    poke_and_wait(read_only_pages(4096), 0);
}

// The runtime makes a small copy itself, through a buffer of its own.
static void copy_to_read_only()
{
    const size_t size = 64 << 20;
    HIP(hipMemcpy(read_only_pages(size), device_array<char>(size), size, hipMemcpyDeviceToHost));
}

static void without_peer_access()
{
    int *values = device_array<int>(1);
    HIP(hipSetDevice(1));
    poke_and_wait(values, 0);
}

extern "C" __global__ void give_up()
{
    __builtin_trap();
}

static void trap()
{
    give_up<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
}

extern "C" __global__ void return_from_exception()
{
    asm volatile("s_rfe_b64 s[0:1]");
}

static void privileged()
{
    return_from_exception<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
}

extern "C" __global__ void run_nonsense()
{
    asm volatile(".long 0xfc001234");
}

static void nonsense()
{
    run_nonsense<<<1, 1>>>();
    HIP(hipDeviceSynchronize());
}

extern "C" __global__ void call(void (*function)())
{
    function();
}

static void wild_call()
{
    call<<<1, 1>>>(nullptr);
    HIP(hipDeviceSynchronize());
}

extern "C" __global__ void count(char *bytes)
{
    atomicAdd(reinterpret_cast<int *>(bytes + 2), 1);
}

static void misaligned()
{
    count<<<1, 1>>>(device_array<char>(8));
    HIP(hipDeviceSynchronize());
}

__device__ __noinline__ int descend(int depth)
{
    volatile int frame[64];
    frame[depth % 64] = depth;
    return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 64];
}

extern "C" __global__ void overflow(int *result)
{
    *result = descend(100000);
}

static void stack_overflow()
{
    overflow<<<1, 1>>>(device_array<int>(1));
    HIP(hipDeviceSynchronize());
}

static const hrr_memory_check *checker()
{
    auto *check =
        static_cast<const hrr_memory_check *>(dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL));
    EXPECT(check);
    check->on_fault(
        [](const hrr_gpu_fault *fault, void *) {
            std::printf("%s: %s, %ld into tag %ld\n", fault->kernel, fault->cause,
                        long(fault->address - fault->allocation_address),
                        long(fault->allocation_tag));
            std::fflush(stdout);
        },
        nullptr);
    return check;
}

static int *declared_array()
{
    int *values = device_array<int>(1000);
    EXPECT(checker()->declare(reinterpret_cast<uintptr_t>(values), 400, 42));
    poke_and_wait(values, 99);
    // The runtime's own kernels are not held to declarations.
    HIP(hipMemset(values, 0, 4000));
    return values;
}

static void beyond_declared()
{
    poke_and_wait(declared_array(), 100);
}

static void retired()
{
    int *values = declared_array();
    checker()->retire(reinterpret_cast<uintptr_t>(values));
    poke_and_wait(values, 3);
}

static void watched()
{
    static std::mutex lock;
    static std::set<uint64_t> written;
    int *values = device_array<int>(1 << 20);
    checker()->watch(
        [](const hrr_touch *touch, void *) {
            std::lock_guard<std::mutex> held(lock);
            if (touch->is_write && touch->size == 4096 &&
                *static_cast<const int *>(touch->bytes) == 0)
                written.insert(touch->address);
        },
        nullptr);
    HIP(hipMemset(values, 0, 4 << 20));
    poke_and_wait(values, 5000);
    checker()->watch(nullptr, nullptr);
    poke_and_wait(values, 0);
    EXPECT(written == std::set<uint64_t>{reinterpret_cast<uintptr_t>(values + 4096)});
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(overrun), MODE(underrun), MODE(nonsense), MODE(wild_call),
                      MODE(misaligned), MODE(after_free), MODE(pageable), MODE(read_only),
                      MODE(copy_to_read_only), MODE(without_peer_access), MODE(trap),
                      MODE(privileged), MODE(stack_overflow), MODE(beyond_declared), MODE(retired),
                      MODE(watched)});
}

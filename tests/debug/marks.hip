// A pool with marked pieces: programs with one bug each, and right ones that look like them.
#include "include/hrr/marks.h"
#include "modes.h"

constexpr int count = 64;

struct Pool {
    int *start = upload(std::vector<int>(16 * count));

    int *take(int slot, int values = count) const
    {
        hrr_mark_allocation(start + slot * count, values * sizeof(int));
        return start + slot * count;
    }
};

template <typename Work> static hipGraphExec_t capture(hipStream_t stream, Work work)
{
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    work();
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    return exec;
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

// Each bug has a kernel of its own, since repeats of one place are only counted.
template <int bug> __global__ void fill(int *data, int first)
{
    data[first + static_cast<int>(threadIdx.x)] = bug;
}

static void bugs()
{
    Pool pool;
    int *first = pool.take(0), *padded = pool.take(2, 60), *spent = pool.take(4);
    int *last = pool.take(6), *in_graph = pool.take(8);
    pool.take(1);
    pool.take(9);
    hrr_mark_release(spent);
    hipStream_t stream = new_stream();
    hipGraphExec_t graph = capture(stream, [&] { fill<5><<<1, count, 0, stream>>>(in_graph, 1); });
    fill<0><<<1, count>>>(first, 0);

    fill<1><<<1, count>>>(first, count);
    fill<2><<<1, count>>>(padded, 0);
    fill<3><<<1, count>>>(spent, 0);
    fill<4><<<1, count>>>(last, -2);
    HIP(hipGraphLaunch(graph, stream));
    HIP(hipDeviceSynchronize());
}

__global__ void concatenate(const int *left, const int *right, int split, int *out)
{
    int i = static_cast<int>(threadIdx.x);
    out[i] = i < split ? left[i] : right[i - split];
}

__global__ void reverse(const int *end, int *out)
{
    out[threadIdx.x] = *(end - 1 - threadIdx.x);
}

__global__ void gather(int *const *table, int *out)
{
    out[threadIdx.x] = table[threadIdx.x % 2][threadIdx.x] + table[2][0];
}

static void neighbours()
{
    Pool pool;
    int *left = pool.take(0, 16), *right = pool.start + 16, *out = pool.take(1);
    int *far = pool.take(2), *unmarked = pool.start + 4 * count, *before = pool.take(3);
    hrr_mark_allocation(right, 48 * sizeof(int));
    concatenate<<<1, count>>>(left, right, 16, out);
    reverse<<<1, count>>>(far + count, out);
    gather<<<1, count>>>(upload(std::vector<int *>{far, before, right}), out);
    concatenate<<<1, count>>>(before, unmarked, 8, out);
    download(pool.start, 16 * count);
}

__global__ void await(const volatile int *flag)
{
    while (*flag == 0)
        continue;
}

static void released_while_queued()
{
    Pool pool;
    int *flag = pinned_array<int>(1), *early = pool.take(0, 2 * count);
    *flag = 0;
    hipStream_t stream = new_stream();
    await<<<1, 1, 0, stream>>>(flag);
    fill<0><<<1, 2 * count, 0, stream>>>(early, 0);
    hrr_mark_release(early);
    fill<0><<<1, count, 0, stream>>>(pool.take(0), 0);
    hrr_mark_release(pool.start);
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    HIP(hipDeviceSynchronize());
    download(pool.start, 16 * count);
}

static void released_after_capture()
{
    Pool pool;
    int *input = pool.take(0), *wide = pool.take(1, 2 * count), *kept = pool.take(3),
        *own = nullptr;
    hrr_mark_release(pool.take(5));
    hipStream_t stream = new_stream();
    hipGraphExec_t graph = capture(stream, [&] {
        own = pool.take(5);
        concatenate<<<1, count, 0, stream>>>(input, kept, 8, own);
        concatenate<<<1, 2 * count, 0, stream>>>(input, kept, count, wide);
        hrr_mark_release(own);
    });
    hrr_mark_release(input);
    hrr_mark_release(wide);
    pool.take(1, 8);
    fill<0><<<1, count, 0, stream>>>(kept, 0);
    HIP(hipGraphLaunch(graph, stream));
    // As vLLM reads what a graph left in its own pool.
    reverse<<<1, count, 0, stream>>>(own + count, kept);
    HIP(hipDeviceSynchronize());
    download(pool.start, 16 * count);
}

static void freed_pool()
{
    Pool marked;
    hrr_mark_release(marked.take(0));
    HIP(hipFree(marked.start));

    Pool unmarked;
    fill<0><<<1, count>>>(unmarked.start, 0);
    download(unmarked.start, count);
}

static void stray_marks()
{
    Pool pool;
    hrr_mark_allocation(&pool, sizeof pool);
    hrr_mark_allocation(pool.start, SIZE_MAX);
    hrr_mark_allocation(nullptr, 0);
    hrr_mark_release(nullptr);
    fill<0><<<1, count>>>(pool.start, 0);
    download(pool.start, count);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(bugs), MODE(neighbours), MODE(released_while_queued),
                      MODE(released_after_capture), MODE(freed_pool), MODE(stray_marks)});
}

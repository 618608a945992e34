// Programs with one bug each, which the mode `mend` before them takes out, and right programs that
// look like them. Tests find a line by the words that follow its "@".
#include "modes.h"

#include <cmath>

static bool mended;

static void mend()
{
    mended = true;
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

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

__global__ void fill(int *data, int value)
{
    data[threadIdx.x] = value; // @fill
}

__global__ void copy(const int *in, int *out)
{
    out[threadIdx.x] = in[threadIdx.x]; // @copy
}

// Addresses

__global__ void count(int *out, int rows)
{
    __shared__ volatile int counts[32][8];
    counts[threadIdx.x % rows][0] = 1; // @count
    __syncthreads();
    out[threadIdx.x] = counts[0][0];
}

static void lds_overrun()
{
    int *out = device_array<int>(64);
    count<<<1, 64>>>(out, mended ? 32 : 64);
    download(out, 64);
}

// As rocBLAS does.
__global__ void read_lds_zeros(int *out)
{
    __shared__ volatile int word;
    word = 1;
    out[threadIdx.x] = (&word)[out[threadIdx.x]];
}

static void harmless_lds_zeros()
{
    int *out = upload(std::vector<int>(64, 0xf00000 / 4));
    read_lds_zeros<<<1, 64>>>(out);
    EXPECT(download(out, 64)[9] == 0);
}

__global__ void look_up(int *out, int place)
{
    volatile int table[6] = {1, 2, 3, 4, 5, 6};
    out[threadIdx.x] = table[place]; // @look_up
}

static void scratch_overrun()
{
    int *out = device_array<int>(64);
    look_up<<<1, 64>>>(out, mended ? 5 : 100);
    download(out, 64);
}

__device__ int first_table[48];
__device__ int second_table[48];

__global__ void set_tables(int count)
{
    if (threadIdx.x < count)
        first_table[threadIdx.x] = second_table[0];
}

static void global_overrun()
{
    set_tables<<<1, 64>>>(mended ? 48 : 64);
    HIP(hipDeviceSynchronize());
}

constexpr int large = 1 << 20;

// Frees an allocation, and makes others until one has its address.
static void reuse(int *address)
{
    HIP(hipFree(address));
    for (int tries = 0; device_array<int>(large) != address; tries++)
        EXPECT(tries < 16);
}

static void stale_graph(bool is_reused)
{
    hipStream_t stream = new_stream();
    int *workspace = device_array<int>(large);
    auto work = [&] { fill<<<1, 64, 0, stream>>>(workspace, -1); };
    hipGraphExec_t exec = capture(stream, work);
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
    if (is_reused)
        reuse(workspace);
    else
        HIP(hipFree(workspace));
    HIP(hipGraphLaunch(mended ? capture(stream, work) : exec, stream));
    HIP(hipStreamSynchronize(stream));
}

static void graph_with_reused_workspace()
{
    stale_graph(true);
}

static void graph_with_freed_workspace()
{
    stale_graph(false);
}

__global__ void keep(int **slot, int *pointer)
{
    *slot = pointer;
}

__global__ void use_kept(int **slot)
{
    (*slot)[threadIdx.x] = 1; // @use_kept
}

static void kept_pointer()
{
    int **slot = device_array<int *>(1), *workspace = device_array<int>(large);
    keep<<<1, 1>>>(slot, workspace);
    use_kept<<<1, 64>>>(slot);
    reuse(workspace);
    if (mended)
        keep<<<1, 1>>>(slot, workspace);
    use_kept<<<1, 64>>>(slot);
    HIP(hipDeviceSynchronize());
}

// Unwritten memory

template <typename T> static T *cleared_if_mended(size_t count)
{
    T *array = device_array<T>(count);
    if (mended)
        HIP(hipMemset(array, 0, count * sizeof(T)));
    return array;
}

__global__ void partial(const int *in, int *out)
{
    atomicAdd(&out[threadIdx.x], in[blockIdx.x * 64 + threadIdx.x]); // @partial
}

static void unzeroed_output()
{
    int *in = upload(ramp(256, 0)), *sums = cleared_if_mended<int>(64);
    partial<<<4, 64>>>(in, sums);
    download(sums, 64);
}

__global__ void total(const float *in, float *out, int count)
{
    __shared__ float slots[64];
    if (threadIdx.x < count)
        slots[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    float sum = 0;
    for (int i = 0; i < 64; i++)
        sum += slots[i]; // @total
    *out = sum;
}

static void lds_unwritten()
{
    float *in = upload(std::vector<float>(64, 1)), *out = device_array<float>(1);
    total<<<1, 64>>>(in, out, mended ? 64 : 60);
    download(out, 1);
}

__global__ void when_five(const int *in, int *out)
{
    if (in[threadIdx.x] == 5)
        out[threadIdx.x] = 1;
}

// The bytes pass through a kernel and a copy before anything uses them.
static void unwritten_branch()
{
    int *first = cleared_if_mended<int>(64), *second = device_array<int>(64);
    int *third = upload(ramp(64, 0));
    copy<<<1, 64>>>(first, second);
    HIP(hipMemcpy(third, second, 256, hipMemcpyDeviceToDevice));
    when_five<<<1, 64>>>(third, first);
    HIP(hipDeviceSynchronize());
}

__global__ void gather(const unsigned *places, const int *in, int *out)
{
    out[threadIdx.x] = in[places[threadIdx.x] % 64];
}

static void unwritten_address()
{
    gather<<<1, 64>>>(cleared_if_mended<unsigned>(64), upload(ramp(64, 0)), device_array<int>(64));
    HIP(hipDeviceSynchronize());
}

__global__ void blend(float beta, const float *old, float *out)
{
    out[threadIdx.x] = 1 + beta * old[threadIdx.x]; // @blend
}

// Zero times a NaN that was left there is a NaN.
static void unwritten_times_zero()
{
    blend<<<1, 64>>>(0, cleared_if_mended<float>(64), pinned_array<float>(64));
    HIP(hipDeviceSynchronize());
}

struct alignas(8) Padded {
    char tag;
    int value;
};

__global__ void set_fields(Padded *items)
{
    items[threadIdx.x].tag = 1;
    items[threadIdx.x].value = 2;
}

__global__ void pass_on(const Padded *in, Padded *out)
{
    __shared__ Padded tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    Padded item = tile[63 - threadIdx.x];
    if (item.tag == 1)
        item.value += item.tag;
    out[threadIdx.x] = item;
}

// Padding is copied, and a result from unwritten bytes is never read.
static void harmless_unwritten()
{
    Padded *in = device_array<Padded>(64), *out = device_array<Padded>(64);
    set_fields<<<1, 64>>>(in);
    pass_on<<<1, 64>>>(in, out);
    EXPECT(download(out, 64)[9].value == 3);
    float *values = device_array<float>(64);
    HIP(hipMemset2D(values, 64, 0, 32, 4));
    blend<<<1, 64>>>(2, values, values);
    EXPECT(download(values + 16, 8)[7] == 1);
}

// Races

__global__ void scan(const int *in, int *out, int steps, bool waits)
{
    __shared__ int tile[256];
    int sum = 0;
    for (int step = 0; step < steps; step++) {
        tile[threadIdx.x] = in[step * 256 + threadIdx.x]; // @refill
        __syncthreads();
        sum += tile[255 - threadIdx.x]; // @reread
        if (waits)
            __syncthreads();
    }
    out[threadIdx.x] = sum;
}

static void missing_barrier()
{
    int *out = device_array<int>(256);
    scan<<<1, 256>>>(upload(ramp(8 * 256, 0)), out, 8, mended);
    HIP(hipDeviceSynchronize());
}

__global__ void two_barriers(volatile int *out, int some)
{
    if (threadIdx.x < some) {
        out[0] = 1;
        __syncthreads(); // @inner barrier
    }
    out[threadIdx.x] = 2;
    __syncthreads(); // @outer barrier
    out[threadIdx.x] = 3;
}

static void split_barrier()
{
    two_barriers<<<1, 128>>>(device_array<int>(128), mended ? 128 : 64);
    HIP(hipDeviceSynchronize());
}

// Waves store one value to one flag, and neighbouring bytes, and count with atomics.
__global__ void share(int *out)
{
    __shared__ volatile int flag;
    __shared__ volatile char bytes[256];
    __shared__ int counter;
    int place = threadIdx.x % 64 * 4 + threadIdx.x / 64;
    flag = 7;
    counter = 0;
    bytes[place] = 1;
    int own = bytes[place] + flag;
    __syncthreads();
    atomicAdd(&counter, own);
    __syncthreads();
    out[threadIdx.x] = counter;
}

static void harmless_sharing()
{
    int *out = device_array<int>(256);
    share<<<1, 256>>>(out);
    EXPECT(download(out, 256)[3] == 8 * 256);
}

static void order(hipStream_t first, hipStream_t second)
{
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    HIP(hipEventRecord(event, first));
    HIP(hipStreamWaitEvent(second, event, 0));
}

static void memset_other_stream()
{
    hipStream_t side = new_stream();
    int *data = device_array<int>(64);
    HIP(hipMemsetAsync(data, 0, 256, nullptr));
    if (mended)
        order(nullptr, side);
    fill<<<1, 64, 0, side>>>(data, 5);
    HIP(hipDeviceSynchronize());
}

static void graph_branches()
{
    hipStream_t stream = new_stream(), side = new_stream();
    int *data = device_array<int>(64), *out = device_array<int>(64);
    hipGraphExec_t exec = capture(stream, [&] {
        fill<<<1, 64, 0, stream>>>(data, 4);
        order(stream, side);
        fill<<<1, 64, 0, side>>>(data, 5);
        if (mended)
            order(side, stream);
        copy<<<1, 64, 0, stream>>>(data, out);
        order(side, stream);
        copy<<<1, 64, 0, stream>>>(out, data);
    });
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipGraphLaunch(exec, stream));
    HIP(hipStreamSynchronize(stream));
}

static void rewrite_pinned(bool uploads)
{
    hipStream_t stream = new_stream();
    int *tokens = pinned_array<int>(64), *staged = device_array<int>(64);
    for (int batch = 1; batch <= 2; batch++) {
        for (int i = 0; i < 64; i++)
            tokens[i] = 100 * batch;
        fill<<<1, 64, 0, stream>>>(staged, 0);
        if (uploads)
            HIP(hipMemcpyAsync(staged, tokens, 256, hipMemcpyHostToDevice, stream));
        else
            copy<<<1, 64, 0, stream>>>(tokens, staged);
        if (mended)
            HIP(hipStreamSynchronize(stream));
    }
    HIP(hipStreamSynchronize(stream));
}

static void pinned_rewritten()
{
    rewrite_pinned(false);
}

static void upload_rewritten()
{
    rewrite_pinned(true);
}

__global__ void publish(int *data, int *flag)
{
    data[0] = 9;
    __threadfence();
    atomicExch(flag, 1);
}

__global__ void await(const int *data, int *flag, int *out)
{
    while (atomicAdd(flag, 0) == 0) {
    }
    __threadfence();
    *out = *static_cast<const volatile int *>(data);
}

// Streams share an input, write the halves of one page, add to one sum, and pass on a flag.
static void harmless_streams()
{
    hipStream_t first = new_stream(), second = new_stream();
    int *in = upload(ramp(64, 0)), *out = device_array<int>(128);
    int *sums = upload(ramp(64, 0)), *flag = upload(ramp(1, 0));
    copy<<<1, 64, 0, first>>>(in, out);
    copy<<<1, 64, 0, second>>>(in, out + 64);
    partial<<<1, 64, 0, first>>>(in, sums);
    partial<<<1, 64, 0, second>>>(in, sums);
    publish<<<1, 1, 0, first>>>(out, flag);
    await<<<1, 1, 0, second>>>(out, flag, out + 1);
    copy<<<1, 64, 0, second>>>(out, out + 64);
    HIP(hipDeviceSynchronize());
}

// NaNs

__global__ void dot(const float *weights, const float *x, float *y, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] * x[i]; // @dot
    *y = sum;
}

__global__ void spread(float *x, const float *y)
{
    x[threadIdx.x] = *y / 48;
}

static void nan_from_neighbour()
{
    std::vector<float> ones(48, 1), mask(64, -INFINITY);
    float *pool = device_array<float>(4096), *x = pool + 1024, *y = pool + 2048;
    HIP(hipMemset(x, 0, 256));
    HIP(hipMemcpy(x, ones.data(), 192, hipMemcpyHostToDevice));
    for (int i = 0; i < 3; i++)
        HIP(hipMemcpy(pool + 48 * i, ones.data(), 192, hipMemcpyHostToDevice));
    HIP(hipMemcpy(pool + 48 * 3, mask.data(), 256, hipMemcpyHostToDevice));
    for (int layer = 0; layer < 5; layer++) {
        dot<<<1, 1>>>(pool + 48 * (layer % 3), x, y, mended ? 48 : 64);
        spread<<<1, 48>>>(x, y);
    }
    download(x, 1);
}

// A masked score is minus infinity, and its weight is 0. Dividing that makes NaNs on the way.
__global__ void softmax(const float *scores, _Float16 *out)
{
    __shared__ float weights[64];
    weights[threadIdx.x] = expf(scores[threadIdx.x]); // @exponential
    __syncthreads();
    float sum = 0;
    for (float weight : weights)
        sum += weight;
    __syncthreads();
    weights[threadIdx.x] /= sum; // @normalize
    __syncthreads();
    out[threadIdx.x] = static_cast<_Float16>(weights[63 - threadIdx.x]);
}

static void fully_masked_row()
{
    std::vector<float> scores(64, -INFINITY);
    if (mended)
        scores[3] = 1;
    softmax<<<1, 64>>>(upload(scores), device_array<_Float16>(64));
    HIP(hipDeviceSynchronize());
}

// Two runs

__global__ void weigh(float *values, float weight, int odd_one)
{
    values[threadIdx.x] += weight + (threadIdx.x == odd_one ? 0.5f : 0);
}

// The first launch's output is a pointer, and the fourth has the bug.
static void steps()
{
    float *values = upload(std::vector<float>(128, 1)) + 32;
    keep<<<1, 1>>>(device_array<int *>(1), reinterpret_cast<int *>(values));
    for (int step = 0; step < 5; step++)
        weigh<<<1, 64>>>(values, step + 1, step == 2 && !mended ? 7 : -1);
    download(values, 64);
}

// Launches that the other run lacks, one of them of the same kernel.
static void detour()
{
    weigh<<<1, 32>>>(upload(std::vector<float>(32, 9)), 9, -1);
    fill<<<1, 64>>>(device_array<int>(64), 1);
}

// A hang

__global__ void take_turns(volatile int *work)
{
    int lane = threadIdx.x;
    while (__any(work[lane])) {                  // @while any
        unsigned waiting = __ballot(work[lane]); // @ballot
        if (lane == __ffs(waiting) - 1)
            work[lane] = 0;
    }
}

static void wave64_hang()
{
    int *work = device_array<int>(64);
    fill<<<1, 64>>>(work, 1);
    take_turns<<<1, 64>>>(work);
    for (int i = 0; i < 20; i++)
        fill<<<1, 64>>>(work, 1);
    std::_Exit(0);
}

int main(int argc, char **argv)
{
    return run_modes(argc, argv,
                     {MODE(mend),
                      MODE(lds_overrun),
                      MODE(harmless_lds_zeros),
                      MODE(scratch_overrun),
                      MODE(global_overrun),
                      MODE(graph_with_reused_workspace),
                      MODE(graph_with_freed_workspace),
                      MODE(kept_pointer),
                      MODE(unzeroed_output),
                      MODE(lds_unwritten),
                      MODE(unwritten_branch),
                      MODE(unwritten_address),
                      MODE(unwritten_times_zero),
                      MODE(harmless_unwritten),
                      MODE(missing_barrier),
                      MODE(split_barrier),
                      MODE(harmless_sharing),
                      MODE(memset_other_stream),
                      MODE(graph_branches),
                      MODE(pinned_rewritten),
                      MODE(upload_rewritten),
                      MODE(harmless_streams),
                      MODE(nan_from_neighbour),
                      MODE(fully_masked_row),
                      MODE(steps),
                      MODE(detour),
                      MODE(wave64_hang)});
}

// Each function here is compiled for both the GPU and the host, and the two must agree. So the
// compiler and its math library, not our own models, say what the instructions have to mean.
#include "case.h"

#include <cmath>
#include <random>

#define BOTH __host__ __device__

const int count = 2048 + 37; // the last wave is not full
static int failures;

template <typename T, typename Function>
__global__ void apply(Function function, const T *a, const T *b, T *result)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        result[i] = function(a[i], b[i]);
}

// Any bits, small numbers, and the pairs of some edge values.
template <typename T> static std::vector<T> inputs(int operand)
{
    using limits = std::numeric_limits<T>;
    const T edges[] = {0,
                       T(-0.0),
                       1,
                       limits::max(),
                       limits::lowest(),
                       limits::min(),
                       T(-1),
                       limits::infinity(),
                       limits::denorm_min(),
                       limits::quiet_NaN()};
    std::mt19937_64 random(operand);
    std::vector<T> values(count);
    for (int i = 0; i < count; i++) {
        uint64_t bits = random();
        std::memcpy(&values[i], &bits, sizeof(T));
        if (i < 100)
            values[i] = edges[operand ? i / 10 : i % 10];
        else if (bits % 3 == 0)
            values[i] = T(T(int16_t(bits >> 8)) / T(limits::is_integer ? 1 : 3001));
    }
    return values;
}

template <typename T> static bool agree(T gpu, T host, int ulps)
{
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(gpu) || std::isnan(host))
            return std::isnan(gpu) && std::isnan(host);
        for (int i = 0; i < ulps; i++)
            gpu = std::nextafter(gpu, host);
    }
    return gpu == host;
}

template <typename T, typename Function>
static void compare(const char *name, int ulps, Function function)
{
    static const std::vector<T> a = inputs<T>(0), b = inputs<T>(1);
    static T *device_a = upload(a), *device_b = upload(b), *result = device_array<T>(count);
    apply<<<(count + 255) / 256, 256>>>(function, device_a, device_b, result);
    std::vector<T> gpu = download(result, count);
    for (int i = 0; i < count; i++) {
        T host = function(a[i], b[i]);
        if (!agree(gpu[i], host, ulps)) {
            std::printf("%s of %La and %La, in %zu bytes, is %La and not %La\n", name,
                        (long double)a[i], (long double)b[i], sizeof(T), (long double)gpu[i],
                        (long double)host);
            failures++;
            return;
        }
    }
}

#define COMPARE(ulps, ...)                                                                         \
    compare<T>(#__VA_ARGS__, ulps,                                                                 \
               [] BOTH(T a, T b __attribute__((unused))) -> T { return __VA_ARGS__; })

// The tolerances are OpenCL's, which the GPU's math library promises.
template <typename T> static void compare_reals()
{
    COMPARE(0, a / b);
    COMPARE(0, std::fma(a, b, a));
    COMPARE(0, std::fmod(a, b));
    COMPARE(0, std::round(a) - std::floor(b));
    COMPARE(0, std::fmin(a, b));
    COMPARE(0, std::fabs(a) < T(1e18) ? T(int64_t(a)) : T(float(b)));
    COMPARE(3, std::sqrt(a));
    COMPARE(2 + 4, std::cbrt(a)); // and glibc's own error
    COMPARE(3, std::exp(a));
    COMPARE(3, std::log(a));
    COMPARE(4, std::sin(a));
    COMPARE(5, std::tan(a));
    COMPARE(6, std::atan2(a, b));
    COMPARE(5, std::tanh(a));
    COMPARE(16, std::pow(a, b));
    COMPARE(16, std::erf(a));
}

template <typename T> BOTH static T indexed_registers(T a, T b)
{
    typedef T Row __attribute__((ext_vector_type(32)));
    Row row;
    for (int i = 0; i < 32; i++)
        row[i] = T(a ^ i);
    row[b & 31] = b;
    return T(row[a & 31] ^ row[(b >> 1) & 31]);
}

template <typename T> BOTH __attribute__((noinline)) static T through_pointer(T *table, T a)
{
    table[a & 63] ^= a;
    return table[(a >> 1) & 63];
}

template <typename T> BOTH static T private_array(T a, T b)
{
    T table[64];
    for (int i = 0; i < 64; i++)
        table[i] = T(b ^ (i * 37));
    return T(through_pointer(table, a) ^ table[b & 63]);
}

template <typename T> BOTH static T divergent_loop(T a, T b)
{
    uint32_t steps = 0;
    for (uint32_t n = uint8_t(a) + 1; n != 1 && steps != uint8_t(b); steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return T(steps);
}

template <typename T> static void compare_integers()
{
    COMPARE(0, b == 0 || b == T(-1) ? a : T(a / b ^ a % b));
    COMPARE(0, T(a / 7 ^ b % 100));
    COMPARE(0, T(uint64_t(a) * uint64_t(b) + 12345));
    COMPARE(0, T(a >> (b & (8 * sizeof(T) - 1)) ^ (a < b ? a : b)));
    COMPARE(0, T(__builtin_popcountll(a) + __builtin_clzll(b | 1) + __builtin_bswap32(a)));
    COMPARE(0, T(int64_t(float(a) / 4) ^ int64_t(double(b) / 4)));
    COMPARE(0, indexed_registers(a, b));
    COMPARE(0, private_array(a, b));
    COMPARE(0, divergent_loop(a, b));
}

// Shuffles, votes, LDS and barriers together, in a block with three dimensions.
__global__ void reduce(const int *values, int *totals)
{
    __shared__ int sums[8], odd;
    int item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int sum = values[blockIdx.x * 256 + item];
    int odd_here = __popcll(__ballot(sum % 2));
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor(sum, distance);
    if (item == 0)
        odd = 0;
    __syncthreads();
    if (item % warpSize == 0) {
        sums[item / warpSize] = sum;
        atomicAdd(&odd, odd_here);
    }
    __syncthreads();
    if (item == 255) {
        for (int wave = 0; wave < 256 / warpSize; wave++)
            atomicAdd(&totals[0], sums[wave]);
        atomicAdd(&totals[1], odd);
    }
}

int main()
{
    compare_reals<float>();
    compare_reals<double>();
    compare_integers<int16_t>();
    compare_integers<uint32_t>();
    compare_integers<int64_t>();

    int *totals = upload(std::vector<int>{0, 0});
    reduce<<<8, dim3(8, 4, 8)>>>(upload(ramp(2048, 1)), totals);
    EXPECT(download(totals, 2) == (std::vector<int>{2048 * 2049 / 2, 1024}));
    return failures ? 1 : ok();
}

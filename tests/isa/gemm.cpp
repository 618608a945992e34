// gemm TYPE...: multiplies matrices with rocBLAS, and compares each element with the host's.
// scripts/check-rocblas runs it. The values are small integers, so every type is exact.
#include "case.h"

#include <random>
#include <string>

// The part of rocBLAS's interface that is used here, so that its headers are not needed.
extern "C" int rocblas_create_handle(void **handle);
extern "C" int rocblas_destroy_handle(void *handle);
extern "C" int rocblas_gemm_ex(void *handle, int operation_a, int operation_b, int m, int n, int k,
                               const void *alpha, const void *a, int type_a, int lead_a,
                               const void *b, int type_b, int lead_b, const void *beta,
                               const void *c, int type_c, int lead_c, void *d, int type_d,
                               int lead_d, int compute_type, int algorithm, int solution,
                               uint32_t flags);

enum Operation {
    plain = 111,
    transposed = 112
};
enum Type {
    f16 = 150,
    f32 = 151,
    f64 = 152,
    i8 = 160,
    i32 = 162,
    bf16 = 168
};

struct Shape {
    int m, n, k;
    Operation a, b;
};

template <typename T> static void append(std::vector<uint8_t> &bytes, T value)
{
    bytes.resize(bytes.size() + sizeof value);
    std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

static std::vector<uint8_t> encode(const std::vector<int> &values, Type type)
{
    std::vector<uint8_t> bytes;
    for (int value : values) {
        float real = static_cast<float>(value);
        uint32_t bits;
        std::memcpy(&bits, &real, sizeof bits);
        uint32_t half = value ? (bits >> 16 & 0x8000) | (((bits >> 13) - (112 << 10)) & 0x7fff) : 0;
        if (type == f16 || type == bf16)
            append<uint16_t>(bytes, type == f16 ? half : bits >> 16);
        else if (type == f32)
            append(bytes, real);
        else if (type == f64)
            append<double>(bytes, value);
        else if (type == i8)
            append<int8_t>(bytes, value);
        else
            append(bytes, value);
    }
    return bytes;
}

// Results must fit in eight bits for bfloats, so their values are smaller still.
static std::vector<int> random_matrix(int count, Type type)
{
    static std::mt19937 random;
    std::vector<int> values(count);
    for (int &value : values)
        value =
            type == bf16 ? static_cast<int>(random() % 3) - 1 : static_cast<int>(random() % 7) - 3;
    return values;
}

static void check(void *handle, Shape shape, Type input, Type output, Type compute)
{
    const auto [m, n, k, operation_a, operation_b] = shape;
    const int alpha = 2, beta = -1;
    std::vector<int> a = random_matrix(m * k, input), b = random_matrix(k * n, input);
    std::vector<int> c = random_matrix(m * n, input), d(m * n);
    for (int row = 0; row < m; row++) {
        for (int column = 0; column < n; column++) {
            int sum = 0;
            for (int i = 0; i < k; i++)
                sum += a[operation_a == plain ? i * m + row : row * k + i] *
                       b[operation_b == plain ? column * k + i : i * n + column];
            d[column * m + row] = alpha * sum + beta * c[column * m + row];
        }
    }

    std::vector<uint8_t> expected = encode(d, output);
    uint8_t *on_device[] = {upload(encode(a, input)), upload(encode(b, input)),
                            upload(encode(c, output)), device_array<uint8_t>(expected.size())};
    EXPECT(
        rocblas_gemm_ex(handle, operation_a, operation_b, m, n, k, encode({alpha}, compute).data(),
                        on_device[0], input, operation_a == plain ? m : k, on_device[1], input,
                        operation_b == plain ? k : n, encode({beta}, compute).data(), on_device[2],
                        output, m, on_device[3], output, m, compute, 0, 0, 0) == 0);
    EXPECT(download(on_device[3], expected.size()) == expected);
    for (uint8_t *matrix : on_device)
        HIP(hipFree(matrix));
}

int main(int argc, char **argv)
{
    const Shape shapes[] = {{256, 256, 256, plain, plain},
                            {512, 384, 128, plain, transposed},
                            {131, 77, 203, transposed, plain},
                            {64, 200, 96, transposed, transposed}};
    void *handle;
    EXPECT(argc > 1 && rocblas_create_handle(&handle) == 0);
    for (int i = 1; i < argc; i++) {
        std::string name = argv[i];
        for (Shape shape : shapes) {
            if (name == "f32")
                check(handle, shape, f32, f32, f32);
            else if (name == "f64")
                check(handle, shape, f64, f64, f64);
            else if (name == "f16")
                check(handle, shape, f16, f16, f32);
            else if (name == "bf16")
                check(handle, shape, bf16, bf16, f32);
            else if (name == "i8")
                check(handle, shape, i8, i32, i32);
            else
                EXPECT(!"a known type");
        }
    }
    EXPECT(rocblas_destroy_handle(handle) == 0);
    return ok();
}

/* Loops over the lanes of a register, written so that the compiler vectorises them. */
#pragma once

#include "softgpu/isa/wave.h"

#include <math.h>

/*
 * Compiles a function for AVX2 and for SSE2. The loader picks the wider that the CPU has. Its loops
 * must not become memset or memcpy, which are slow to start for something as short as a row.
 */
#if __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define HRR_ISA_WIDE                                                                               \
    __attribute__((target_clones("arch=x86-64-v3", "default"),                                     \
                   optimize("no-tree-loop-distribute-patterns")))
#else
#define HRR_ISA_WIDE
#endif

/* For the helpers of such functions, which would otherwise be compiled for SSE2 alone. */
#define HRR_ISA_INLINE static inline __attribute__((always_inline))

/* Rows may be the same register, but no lane may touch another lane's word. */
#ifdef __clang__
#define INDEPENDENT_LANES
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

#define FOR_EACH_HALF(first_lane, wave_size)                                                       \
    for (size_t first_lane = 0, lane_count = (wave_size); (first_lane) != lane_count;              \
         (first_lane) += HRR_ISA_SHORT_WAVE)

/* The inner loop has a fixed length, so it becomes a few vector instructions with no branch. */
#define FOR_EACH_LANE(lane, wave_size)                                                             \
    FOR_EACH_HALF (first_lane, wave_size)                                                          \
    INDEPENDENT_LANES for (size_t lane = first_lane; (lane) != first_lane + HRR_ISA_SHORT_WAVE;    \
                           (lane)++)

#define EIGHT_FROM(first)                                                                          \
    (first), (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5, (first) + 6,         \
        (first) + 7

/* To narrow a loop's own counter in each lane costs many times more than to read this. */
_Alignas(64) static const uint32_t lane_numbers[HRR_ISA_LANES] = {
    EIGHT_FROM(0),  EIGHT_FROM(8),  EIGHT_FROM(16), EIGHT_FROM(24),
    EIGHT_FROM(32), EIGHT_FROM(40), EIGHT_FROM(48), EIGHT_FROM(56)};

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define BOUNDED(value, low, high) LESSER(GREATER(value, low), high)

/* The types that lanes compute in. Each has a get_ and a put_ function. */
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef float f16; /* wide enough that rounding a sum, product or quotient again does no harm */
typedef float bf16;
typedef float f32;
typedef double f64;

union hrr_isa_word {
    u32 bits;
    f32 value;
};

union hrr_isa_double_word {
    u64 bits;
    f64 value;
};

HRR_ISA_INLINE f32 f32_from_bits(u32 bits)
{
    return (union hrr_isa_word){.bits = bits}.value;
}

HRR_ISA_INLINE u32 f32_to_bits(f32 value)
{
    return (union hrr_isa_word){.value = value}.bits;
}

HRR_ISA_INLINE f64 f64_from_bits(u64 bits)
{
    return (union hrr_isa_double_word){.bits = bits}.value;
}

HRR_ISA_INLINE u64 f64_to_bits(f64 value)
{
    return (union hrr_isa_double_word){.value = value}.bits;
}

/*
 * The 16-bit floats. These conversions have no branches, unlike those of common/half.h, and
 * narrowing a half follows the rounding mode.
 */
HRR_ISA_INLINE f16 f16_from_bits(u32 bits)
{
    u32 magnitude = bits & 0x7fff;
    u32 normal = (magnitude << 13) + (magnitude < 0x7c00 ? 112U << 23 : 224U << 23);
    u32 subnormal = f32_to_bits((f32)(i32)magnitude * 0x1p-24F);
    u32 quiet = magnitude > 0x7c00 ? 1U << 22 : 0;

    return f32_from_bits((bits & 0x8000) << 16 | (magnitude < 0x400 ? subnormal : normal) | quiet);
}

/* Adding a number 8192 times as great drops all but 11 bits, and scaling up makes it overflow. */
HRR_ISA_INLINE u32 f16_to_bits(f16 value)
{
    u32 sign = f32_to_bits(value) & 0x80000000;
    u32 exponent = BOUNDED(f32_to_bits(value) & 0x7f800000, 113U << 23, 143U << 23);
    f32 greater = f32_from_bits(sign | (exponent + (13U << 23)));
    f32 rounded = value + greater - greater;
    u32 normal = ((f32_to_bits(rounded * 0x1p112F) & 0x7fffffff) >> 13) - (224U << 10);
    bool is_subnormal = fabsf(rounded) < 0x1p-14F;
    u32 subnormal = (u32)(i32)((is_subnormal ? fabsf(rounded) : 0) * 0x1p24F);

    return sign >> 16 | (is_subnormal ? subnormal : normal);
}

HRR_ISA_INLINE bf16 bf16_from_bits(u32 bits)
{
    return f32_from_bits(bits << 16);
}

HRR_ISA_INLINE u32 bf16_to_bits(bf16 value)
{
    u32 bits = f32_to_bits(value);

    return isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* For a double on its way to 16 bits: if inexact it takes the odd float, which is never a tie. */
HRR_ISA_INLINE f32 to_odd(f64 value)
{
    f32 near = (f32)value;
    u32 is_beyond = fabsf(near) > fabs(value);
    u32 is_short = fabsf(near) < fabs(value);

    return f32_from_bits((f32_to_bits(near) - is_beyond) | is_beyond | is_short);
}

HRR_ISA_INLINE void fill_row(const struct hrr_isa_wave *wave, uint32_t *row, uint32_t value)
{
    FOR_EACH_LANE (lane, wave->size)
        row[lane] = value;
}

#define get_u16(row, lane) ((u16)(row)[lane])
#define get_i16(row, lane) ((i16)(row)[lane])
#define get_u32(row, lane) ((row)[lane])
#define get_i32(row, lane) ((i32)(row)[lane])
#define get_u64(row, lane) ((u64)(row)[HRR_ISA_LANES + (lane)] << 32 | (row)[lane])
#define get_i64(row, lane) ((i64)get_u64(row, lane))
#define get_f16(row, lane) f16_from_bits(get_u32(row, lane))
#define get_bf16(row, lane) bf16_from_bits(get_u32(row, lane))
#define get_f32(row, lane) f32_from_bits(get_u32(row, lane))
#define get_f64(row, lane) f64_from_bits(get_u64(row, lane))

HRR_ISA_INLINE void put_u32(u32 *row, size_t lane, u32 value)
{
    row[lane] = value;
}

HRR_ISA_INLINE void put_u64(u32 *row, size_t lane, u64 value)
{
    row[lane] = (u32)value;
    row[HRR_ISA_LANES + lane] = (u32)(value >> 32);
}

#define put_u16(row, lane, value) put_u32(row, lane, (u16)(value))
#define put_i16(row, lane, value) put_u32(row, lane, (u16)(value))
#define put_i32(row, lane, value) put_u32(row, lane, (u32)(value))
#define put_i64(row, lane, value) put_u64(row, lane, (u64)(value))
#define put_f16(row, lane, value) put_u32(row, lane, f16_to_bits(value))
#define put_bf16(row, lane, value) put_u32(row, lane, bf16_to_bits(value))
#define put_f32(row, lane, value) put_u32(row, lane, f32_to_bits(value))
#define put_f64(row, lane, value) put_u64(row, lane, f64_to_bits(value))

/*
 * Defines the lane function `name`. Each lane's result is `expression`, in which a, b and c are
 * that lane's sources, d is the word of a fourth, and `lane` is the lane's number.
 */
#define LANE_FUNCTION(name, result_type, a_type, b_type, c_type, expression)                       \
    HRR_ISA_WIDE static void name(const struct hrr_isa_wave *wave, u32 *result, const u32 *a_row,  \
                                  const u32 *b_row, const u32 *c_row, const u32 *d_row)            \
    {                                                                                              \
        FOR_EACH_LANE (lane, wave->size) {                                                         \
            __attribute__((unused)) a_type a = get_##a_type(a_row, lane);                          \
            __attribute__((unused)) b_type b = get_##b_type(b_row, lane);                          \
            __attribute__((unused)) c_type c = get_##c_type(c_row, lane);                          \
            __attribute__((unused)) u32 d = d_row[lane];                                           \
                                                                                                   \
            put_##result_type(result, lane, (result_type)(expression));                            \
        }                                                                                          \
    }

/* The same, for sources of one type. */
#define LANEWISE(name, result_type, type, expression)                                              \
    LANE_FUNCTION(name, result_type, type, type, type, expression)

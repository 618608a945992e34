/* Loops over the 64 lanes of a register, written so that the compiler vectorises them. */
#pragma once

#include "softgpu/isa/wave.h"

/* Compiles a function for AVX2 and for SSE2. The loader picks the wider that the CPU has. */
#if __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define HRR_ISA_WIDE __attribute__((target_clones("arch=x86-64-v3", "default")))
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
#define FOR_EACH_LANE(lane)                                                                        \
    INDEPENDENT_LANES for (size_t lane = 0; (lane) < HRR_ISA_LANES; (lane)++)

/* The types that lanes compute in. Each has a get_ and a put_ function. */
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef double f16; /* wide enough that an operation rounds only once, in put_f16 */
typedef float f32;
typedef double f64;

/* These convert between a value and the 16 bits of a half. */
__attribute__((const)) double hrr_isa_half_value(uint16_t bits);
__attribute__((const)) uint16_t hrr_isa_half_bits(double value);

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

HRR_ISA_INLINE void fill_row(uint32_t *row, uint32_t value)
{
    FOR_EACH_LANE (lane)
        row[lane] = value;
}

#define get_u16(row, lane) ((u16)(row)[lane])
#define get_i16(row, lane) ((i16)(row)[lane])
#define get_u32(row, lane) ((row)[lane])
#define get_i32(row, lane) ((i32)(row)[lane])
#define get_u64(row, lane) ((u64)(row)[HRR_ISA_LANES + (lane)] << 32 | (row)[lane])
#define get_i64(row, lane) ((i64)get_u64(row, lane))
#define get_f16(row, lane) hrr_isa_half_value(get_u16(row, lane))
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
#define put_f16(row, lane, value) put_u32(row, lane, hrr_isa_half_bits(value))
#define put_f32(row, lane, value) put_u32(row, lane, f32_to_bits(value))
#define put_f64(row, lane, value) put_u64(row, lane, f64_to_bits(value))

/*
 * Defines the lane function `name`. Each lane's result is `expression`, in which a, b and c are
 * that lane's sources and `lane` is its number.
 */
#define LANE_FUNCTION(name, result_type, a_type, b_type, c_type, expression)                       \
    static void name(u32 *result, const u32 *const sources[4])                                     \
    {                                                                                              \
        const u32 *a_row = sources[0], *b_row = sources[1], *c_row = sources[2];                   \
                                                                                                   \
        FOR_EACH_LANE (lane) {                                                                     \
            __attribute__((unused)) a_type a = get_##a_type(a_row, lane);                          \
            __attribute__((unused)) b_type b = get_##b_type(b_row, lane);                          \
            __attribute__((unused)) c_type c = get_##c_type(c_row, lane);                          \
                                                                                                   \
            put_##result_type(result, lane, (result_type)(expression));                            \
        }                                                                                          \
    }

/* The same, for sources of one type. The WIDE forms are for what is common and vectorises. */
#define LANEWISE(name, result_type, type, expression)                                              \
    LANE_FUNCTION(name, result_type, type, type, type, expression)
#define WIDE_LANEWISE(name, result_type, type, expression)                                         \
    HRR_ISA_WIDE LANEWISE(name, result_type, type, expression)

#define WIDE_LANE_FUNCTION(...) HRR_ISA_WIDE LANE_FUNCTION(__VA_ARGS__)

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define BOUNDED(value, low, high) LESSER(GREATER(value, low), high)

/*
 * Vector comparisons. A lane function finds how a and b are related, and an opcode's variant is
 * the set of relations that make it true. That set is also the low bits of the opcode's number.
 */
#include "softgpu/isa/vector.h"

enum relation {
    LESS = 1,
    EQUAL = 2,
    MORE = 4,
    UNORDERED = 8,
};

/* The bits of a class test's mask. Each positive class mirrors its negative one. */
enum float_class {
    SIGNALING_NAN,
    QUIET_NAN,
    NEGATIVE_INFINITY,
    NEGATIVE_NORMAL,
    NEGATIVE_SUBNORMAL,
    NEGATIVE_ZERO,
    POSITIVE_ZERO,
};

#define ORDER(a, b) ((a) < (b) ? LESS : (a) == (b) ? EQUAL : MORE)
#define FLOAT_ORDER(a, b) (__builtin_isunordered(a, b) ? UNORDERED : ORDER(a, b))

static unsigned classify(u64 bits, unsigned width, unsigned fraction_width)
{
    u64 sign = UINT64_C(1) << (width - 1);
    u64 least_normal = UINT64_C(1) << fraction_width;
    u64 infinity = sign - least_normal;
    u64 magnitude = bits & (sign - 1);
    unsigned class = NEGATIVE_ZERO;

    if (magnitude > infinity)
        return magnitude & least_normal / 2 ? QUIET_NAN : SIGNALING_NAN;
    if (magnitude == infinity)
        class = NEGATIVE_INFINITY;
    else if (magnitude >= least_normal)
        class = NEGATIVE_NORMAL;
    else if (magnitude != 0)
        class = NEGATIVE_SUBNORMAL;
    return bits & sign ? class : NEGATIVE_ZERO + POSITIVE_ZERO - class;
}

LANEWISE(order_i16, u32, i16, ORDER(a, b))
LANEWISE(order_u16, u32, u16, ORDER(a, b))
WIDE_LANEWISE(order_i32, u32, i32, ORDER(a, b))
WIDE_LANEWISE(order_u32, u32, u32, ORDER(a, b))
WIDE_LANEWISE(order_i64, u32, i64, ORDER(a, b))
WIDE_LANEWISE(order_u64, u32, u64, ORDER(a, b))
LANEWISE(order_f16, u32, f16, FLOAT_ORDER(a, b))
WIDE_LANEWISE(order_f32, u32, f32, FLOAT_ORDER(a, b))
WIDE_LANEWISE(order_f64, u32, f64, FLOAT_ORDER(a, b))
LANEWISE(class_f16, u32, u16, hrr_isa_bit(b, classify(a, 16, 10)))
LANEWISE(class_f32, u32, u32, hrr_isa_bit(b, classify(a, 32, 23)))
LANE_FUNCTION(class_f64, u32, u64, u32, u32, hrr_isa_bit(b, classify(a, 64, 52)))

/* clang-format off */
/* The rows of v_cmp and of v_cmpx, which comes 16 later. */
#define COMPARISON(first, name, relations, suffix, type)                                           \
    {VOPC + (first) + (relations), "v_cmp_" name "_" #suffix, {NONE, type, type},                  \
     hrr_isa_run_vector, .variant = (relations), .condition = order_##suffix},                     \
    {VOPC + (first) + (relations) + 16, "v_cmpx_" name "_" #suffix, {NONE, type, type},            \
     hrr_isa_run_vector, WRITES_EXEC, .variant = (relations), .condition = order_##suffix}

#define COMMON_COMPARISONS(first, suffix, type)                                                    \
    COMPARISON(first, "f", 0, suffix, type),                                                       \
    COMPARISON(first, "lt", LESS, suffix, type),                                                   \
    COMPARISON(first, "eq", EQUAL, suffix, type),                                                  \
    COMPARISON(first, "le", LESS | EQUAL, suffix, type),                                           \
    COMPARISON(first, "gt", MORE, suffix, type),                                                   \
    COMPARISON(first, "ge", MORE | EQUAL, suffix, type)

#define INTEGER_COMPARISONS(first, suffix, type)                                                   \
    COMMON_COMPARISONS(first, suffix, type),                                                       \
    COMPARISON(first, "ne", LESS | MORE, suffix, type),                                            \
    COMPARISON(first, "t", LESS | EQUAL | MORE, suffix, type)

#define FLOAT_COMPARISONS(first, suffix, type)                                                     \
    COMMON_COMPARISONS(first, suffix, type),                                                       \
    COMPARISON(first, "lg", LESS | MORE, suffix, type),                                            \
    COMPARISON(first, "o", LESS | EQUAL | MORE, suffix, type),                                     \
    COMPARISON(first, "u", UNORDERED, suffix, type),                                               \
    COMPARISON(first, "nge", UNORDERED | LESS, suffix, type),                                      \
    COMPARISON(first, "nlg", UNORDERED | EQUAL, suffix, type),                                     \
    COMPARISON(first, "ngt", UNORDERED | LESS | EQUAL, suffix, type),                              \
    COMPARISON(first, "nle", UNORDERED | MORE, suffix, type),                                      \
    COMPARISON(first, "neq", UNORDERED | LESS | MORE, suffix, type),                               \
    COMPARISON(first, "nlt", UNORDERED | MORE | EQUAL, suffix, type),                              \
    COMPARISON(first, "tru", UNORDERED | LESS | EQUAL | MORE, suffix, type)

#define CLASS_TESTS(number, suffix, type)                                                          \
    {VOPC + (number), "v_cmp_class_" #suffix, {NONE, type, U32}, hrr_isa_run_vector,               \
     READS_BITS, .variant = 1, .condition = class_##suffix},                                       \
    {VOPC + (number) + 1, "v_cmpx_class_" #suffix, {NONE, type, U32}, hrr_isa_run_vector,          \
     READS_BITS | WRITES_EXEC, .variant = 1, .condition = class_##suffix}
/* clang-format on */

const struct hrr_isa_opcode hrr_isa_compare_opcodes[] = {
    CLASS_TESTS(0x10, f32, F32),
    CLASS_TESTS(0x12, f64, F64),
    CLASS_TESTS(0x14, f16, F16),
    FLOAT_COMPARISONS(0x20, f16, F16),
    FLOAT_COMPARISONS(0x40, f32, F32),
    FLOAT_COMPARISONS(0x60, f64, F64),
    INTEGER_COMPARISONS(0xa0, i16, U16),
    INTEGER_COMPARISONS(0xa8, u16, U16),
    INTEGER_COMPARISONS(0xc0, i32, I32),
    INTEGER_COMPARISONS(0xc8, u32, U32),
    INTEGER_COMPARISONS(0xe0, i64, I64),
    INTEGER_COMPARISONS(0xe8, u64, U64),
    {0},
};

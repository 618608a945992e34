/*
 * Comparisons of vectors, and of scalar floats. A lane function finds how a and b are related, and
 * a meaning's variant is the set of relations that make it true.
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
LANEWISE(order_i32, u32, i32, ORDER(a, b))
LANEWISE(order_u32, u32, u32, ORDER(a, b))
LANEWISE(order_i64, u32, i64, ORDER(a, b))
LANEWISE(order_u64, u32, u64, ORDER(a, b))
LANEWISE(order_f16, u32, f16, FLOAT_ORDER(a, b))
LANEWISE(order_f32, u32, f32, FLOAT_ORDER(a, b))
LANEWISE(order_f64, u32, f64, FLOAT_ORDER(a, b))
LANEWISE(class_f16, u32, u16, hrr_isa_bit(b, classify(a, 16, 10)))
LANEWISE(class_f32, u32, u32, hrr_isa_bit(b, classify(a, 32, 23)))
LANE_FUNCTION(class_f64, u32, u64, u32, u32, hrr_isa_bit(b, classify(a, 64, 52)))

/* clang-format off */
#define VECTOR_COMPARISON(name, relations, suffix, type)                                           \
    {"v_cmp_" name "_" #suffix, {NONE, type, type}, hrr_isa_run_vector,                            \
     .variant = (relations), .condition = order_##suffix},                                         \
    {"v_cmpx_" name "_" #suffix, {NONE, type, type}, hrr_isa_run_vector, WRITES_EXEC,              \
     .variant = (relations), .condition = order_##suffix}

#define SCALAR_COMPARISON(name, relations, suffix, type)                                           \
    {"s_cmp_" name "_" #suffix, {NONE, type, type}, hrr_isa_run_uniform,                           \
     .variant = (relations), .condition = order_##suffix}

/* In these, `rows` is one of the two macros above. */
#define ORDERINGS(rows, suffix, type)                                                              \
    rows("lt", LESS, suffix, type),                                                                \
    rows("eq", EQUAL, suffix, type),                                                               \
    rows("le", LESS | EQUAL, suffix, type),                                                        \
    rows("gt", MORE, suffix, type),                                                                \
    rows("ge", MORE | EQUAL, suffix, type)

#define FLOAT_RELATIONS(rows, suffix, type)                                                        \
    ORDERINGS(rows, suffix, type),                                                                 \
    rows("lg", LESS | MORE, suffix, type),                                                         \
    rows("o", LESS | EQUAL | MORE, suffix, type),                                                  \
    rows("u", UNORDERED, suffix, type),                                                            \
    rows("nge", UNORDERED | LESS, suffix, type),                                                   \
    rows("nlg", UNORDERED | EQUAL, suffix, type),                                                  \
    rows("ngt", UNORDERED | LESS | EQUAL, suffix, type),                                           \
    rows("nle", UNORDERED | MORE, suffix, type),                                                   \
    rows("neq", UNORDERED | LESS | MORE, suffix, type),                                            \
    rows("nlt", UNORDERED | MORE | EQUAL, suffix, type)

#define INTEGER_COMPARISONS(suffix, type)                                                          \
    ORDERINGS(VECTOR_COMPARISON, suffix, type),                                                    \
    VECTOR_COMPARISON("ne", LESS | MORE, suffix, type),                                            \
    VECTOR_COMPARISON("f", 0, suffix, type),                                                       \
    VECTOR_COMPARISON("t", LESS | EQUAL | MORE, suffix, type)

#define FLOAT_COMPARISONS(suffix, type, classes_type)                                              \
    FLOAT_RELATIONS(VECTOR_COMPARISON, suffix, type),                                              \
    VECTOR_COMPARISON("f", 0, suffix, type),                                                       \
    VECTOR_COMPARISON("tru", UNORDERED | LESS | EQUAL | MORE, suffix, type),                       \
    {"v_cmp_class_" #suffix, {NONE, type, classes_type}, hrr_isa_run_vector,                       \
     READS_BITS, .variant = 1, .condition = class_##suffix},                                       \
    {"v_cmpx_class_" #suffix, {NONE, type, classes_type}, hrr_isa_run_vector,                      \
     READS_BITS | WRITES_EXEC, .variant = 1, .condition = class_##suffix}
/* clang-format on */

const struct hrr_isa_meaning hrr_isa_compare_meanings[] = {
    FLOAT_COMPARISONS(f16, F16, U16),
    FLOAT_COMPARISONS(f32, F32, U32),
    FLOAT_COMPARISONS(f64, F64, U32),
    INTEGER_COMPARISONS(i16, U16),
    INTEGER_COMPARISONS(u16, U16),
    INTEGER_COMPARISONS(i32, I32),
    INTEGER_COMPARISONS(u32, U32),
    INTEGER_COMPARISONS(i64, I64),
    INTEGER_COMPARISONS(u64, U64),
    FLOAT_RELATIONS(SCALAR_COMPARISON, f16, F16),
    FLOAT_RELATIONS(SCALAR_COMPARISON, f32, F32),
    {0},
};

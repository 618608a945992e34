/* Minimum, maximum and median. In min and max a NaN loses, and in minimum and maximum it wins. */
#include "softgpu/isa/float_math.h"
#include "softgpu/isa/vector.h"

#define MEDIAN(a, b, c) GREATER(LESSER(a, b), LESSER(GREATER(a, b), c))

/* With a NaN among them, it is their minimum. */
HRR_ISA_INLINE f32 f32_median(f32 a, f32 b, f32 c)
{
    f32 least = f32_min(f32_min(a, b), c);
    f32 middle = f32_max(f32_min(a, b), f32_min(f32_max(a, b), c));

    return isunordered(a, b) || isnan(c) ? least : middle;
}

HRR_ISA_INLINE f32 f32_minimum(f32 a, f32 b)
{
    return isunordered(a, b) ? a + b : f32_min(a, b);
}

HRR_ISA_INLINE f32 f32_maximum(f32 a, f32 b)
{
    return isunordered(a, b) ? a + b : f32_max(a, b);
}

LANEWISE(min_u32, u32, u32, LESSER(a, b))
LANEWISE(min_i32, i32, i32, LESSER(a, b))
LANEWISE(max_u32, u32, u32, GREATER(a, b))
LANEWISE(max_i32, i32, i32, GREATER(a, b))
LANEWISE(min3_u32, u32, u32, LESSER(LESSER(a, b), c))
LANEWISE(min3_i32, i32, i32, LESSER(LESSER(a, b), c))
LANEWISE(max3_u32, u32, u32, GREATER(GREATER(a, b), c))
LANEWISE(max3_i32, i32, i32, GREATER(GREATER(a, b), c))
LANEWISE(med3_u32, u32, u32, MEDIAN(a, b, c))
LANEWISE(med3_i32, i32, i32, MEDIAN(a, b, c))
LANEWISE(min_u16, u16, u16, LESSER(a, b))
LANEWISE(min_i16, i16, i16, LESSER(a, b))
LANEWISE(max_u16, u16, u16, GREATER(a, b))
LANEWISE(max_i16, i16, i16, GREATER(a, b))
LANEWISE(min3_u16, u16, u16, LESSER(LESSER(a, b), c))
LANEWISE(min3_i16, i16, i16, LESSER(LESSER(a, b), c))
LANEWISE(max3_u16, u16, u16, GREATER(GREATER(a, b), c))
LANEWISE(max3_i16, i16, i16, GREATER(GREATER(a, b), c))
LANEWISE(med3_u16, u16, u16, MEDIAN(a, b, c))
LANEWISE(med3_i16, i16, i16, MEDIAN(a, b, c))
LANEWISE(min_f32, f32, f32, f32_min(a, b))
LANEWISE(max_f32, f32, f32, f32_max(a, b))
LANEWISE(min3_f32, f32, f32, f32_min(f32_min(a, b), c))
LANEWISE(max3_f32, f32, f32, f32_max(f32_max(a, b), c))
LANEWISE(med3_f32, f32, f32, f32_median(a, b, c))
LANEWISE(min_f64, f64, f64, f64_min(a, b))
LANEWISE(max_f64, f64, f64, f64_max(a, b))
LANEWISE(min_f16, f16, f16, f32_min(a, b))
LANEWISE(max_f16, f16, f16, f32_max(a, b))
LANEWISE(min3_f16, f16, f16, f32_min(f32_min(a, b), c))
LANEWISE(max3_f16, f16, f16, f32_max(f32_max(a, b), c))
LANEWISE(med3_f16, f16, f16, f32_median(a, b, c))

LANEWISE(minmax_u32, u32, u32, GREATER(LESSER(a, b), c))
LANEWISE(maxmin_u32, u32, u32, LESSER(GREATER(a, b), c))
LANEWISE(minmax_i32, i32, i32, GREATER(LESSER(a, b), c))
LANEWISE(maxmin_i32, i32, i32, LESSER(GREATER(a, b), c))
LANEWISE(minmax_f16, f16, f16, f32_max(f32_min(a, b), c))
LANEWISE(maxmin_f16, f16, f16, f32_min(f32_max(a, b), c))
LANEWISE(minimum_f16, f16, f16, f32_minimum(a, b))
LANEWISE(maximum_f16, f16, f16, f32_maximum(a, b))
LANEWISE(minimum3_f16, f16, f16, f32_minimum(f32_minimum(a, b), c))
LANEWISE(maximum3_f16, f16, f16, f32_maximum(f32_maximum(a, b), c))
LANEWISE(minimummaximum_f16, f16, f16, f32_maximum(f32_minimum(a, b), c))
LANEWISE(maximumminimum_f16, f16, f16, f32_minimum(f32_maximum(a, b), c))
LANEWISE(minmax_f32, f32, f32, f32_max(f32_min(a, b), c))
LANEWISE(maxmin_f32, f32, f32, f32_min(f32_max(a, b), c))
LANEWISE(minimum_f32, f32, f32, f32_minimum(a, b))
LANEWISE(maximum_f32, f32, f32, f32_maximum(a, b))
LANEWISE(minimum3_f32, f32, f32, f32_minimum(f32_minimum(a, b), c))
LANEWISE(maximum3_f32, f32, f32, f32_maximum(f32_maximum(a, b), c))
LANEWISE(minimummaximum_f32, f32, f32, f32_maximum(f32_minimum(a, b), c))
LANEWISE(maximumminimum_f32, f32, f32, f32_minimum(f32_maximum(a, b), c))
LANEWISE(minimum_f64, f64, f64, isunordered(a, b) ? a + b : f64_min(a, b))
LANEWISE(maximum_f64, f64, f64, isunordered(a, b) ? a + b : f64_max(a, b))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_extreme_meanings[] = {
    {"v_min_i32", {I32, I32, I32}, hrr_isa_run_vector, .lanes = min_i32},
    {"v_max_i32", {I32, I32, I32}, hrr_isa_run_vector, .lanes = max_i32},
    {"v_min_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = min_u32},
    {"v_max_u32", {U32, U32, U32}, hrr_isa_run_vector, .lanes = max_u32},
    {"v_min3_i32", {I32, I32, I32, I32}, hrr_isa_run_vector, .lanes = min3_i32},
    {"v_min3_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = min3_u32},
    {"v_max3_i32", {I32, I32, I32, I32}, hrr_isa_run_vector, .lanes = max3_i32},
    {"v_max3_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = max3_u32},
    {"v_med3_i32", {I32, I32, I32, I32}, hrr_isa_run_vector, .lanes = med3_i32},
    {"v_med3_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = med3_u32},
    {"v_max_u16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = max_u16},
    {"v_max_i16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = max_i16},
    {"v_min_u16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = min_u16},
    {"v_min_i16", {U16, U16, U16}, hrr_isa_run_vector, .lanes = min_i16},
    {"v_min3_i16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = min3_i16},
    {"v_min3_u16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = min3_u16},
    {"v_max3_i16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = max3_i16},
    {"v_max3_u16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = max3_u16},
    {"v_med3_i16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = med3_i16},
    {"v_med3_u16", {U16, U16, U16, U16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = med3_u16},
    {"v_pk_max_i16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = max_i16},
    {"v_pk_min_i16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = min_i16},
    {"v_pk_max_u16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = max_u16},
    {"v_pk_min_u16", {U16X2, U16X2, U16X2}, hrr_isa_run_packed, .lanes = min_u16},
    {"v_min_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = min_f32},
    {"v_max_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = max_f32},
    {"v_min3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = min3_f32},
    {"v_max3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = max3_f32},
    {"v_med3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = med3_f32},
    {"v_min_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = min_f64},
    {"v_max_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = max_f64},
    {"v_min_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = min_f16},
    {"v_max_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = max_f16},
    {"v_min3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = min3_f16},
    {"v_max3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = max3_f16},
    {"v_med3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, KEEPS_HALF, .lanes = med3_f16},
    {"v_pk_min_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = min_f16},
    {"v_pk_max_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = max_f16},

    {"v_minmax_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = minmax_u32},
    {"v_maxmin_u32", {U32, U32, U32, U32}, hrr_isa_run_vector, .lanes = maxmin_u32},
    {"v_minmax_i32", {I32, I32, I32, I32}, hrr_isa_run_vector, .lanes = minmax_i32},
    {"v_maxmin_i32", {I32, I32, I32, I32}, hrr_isa_run_vector, .lanes = maxmin_i32},
    {"v_minmax_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = minmax_f16},
    {"v_maxmin_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = maxmin_f16},
    {"v_minimum_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = minimum_f16},
    {"v_maximum_f16", {F16, F16, F16}, hrr_isa_run_vector, .lanes = maximum_f16},
    {"v_minimum3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = minimum3_f16},
    {"v_maximum3_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = maximum3_f16},
    {"v_minimummaximum_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = minimummaximum_f16},
    {"v_maximumminimum_f16", {F16, F16, F16, F16}, hrr_isa_run_vector, .lanes = maximumminimum_f16},
    {"v_minmax_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = minmax_f32},
    {"v_maxmin_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = maxmin_f32},
    {"v_minimum_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = minimum_f32},
    {"v_maximum_f32", {F32, F32, F32}, hrr_isa_run_vector, .lanes = maximum_f32},
    {"v_minimum3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = minimum3_f32},
    {"v_maximum3_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = maximum3_f32},
    {"v_minimummaximum_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = minimummaximum_f32},
    {"v_maximumminimum_f32", {F32, F32, F32, F32}, hrr_isa_run_vector, .lanes = maximumminimum_f32},
    {"v_minimum_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = minimum_f64},
    {"v_maximum_f64", {F64, F64, F64}, hrr_isa_run_vector, .lanes = maximum_f64},
    {"v_pk_minimum_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = minimum_f16},
    {"v_pk_maximum_f16", {F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = maximum_f16},
    {"v_pk_minimum3_f16", {F16X2, F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = minimum3_f16},
    {"v_pk_maximum3_f16", {F16X2, F16X2, F16X2, F16X2}, hrr_isa_run_packed, .lanes = maximum3_f16},

    {"s_min_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = min_f16},
    {"s_max_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = max_f16},
    {"s_minimum_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = minimum_f16},
    {"s_maximum_f16", {F16, F16, F16}, hrr_isa_run_uniform, .lanes = maximum_f16},
    {"s_min_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = min_f32},
    {"s_max_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = max_f32},
    {"s_minimum_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = minimum_f32},
    {"s_maximum_f32", {F32, F32, F32}, hrr_isa_run_uniform, .lanes = maximum_f32},
    {0},
};
/* clang-format on */

/* Conversions of the floats of 8, 6 and 4 bits. A scale is a float of which only the exponent
 * counts. */
#include "softgpu/isa/element.h"
#include "softgpu/isa/vector.h"

/* The bits of the scale 1. */
#define ONE 0x3f800000

/* The variant of a conversion of 32 elements. */
#define FORMATS(to, from) ((to) << 8 | (from))

struct format {
    int fraction_bits;
    int least_exponent; /* of a normal value */
    uint32_t sign;
    uint32_t greatest; /* the bits of the greatest finite value */
    uint32_t overflow; /* what a greater one becomes */
    uint32_t nan;      /* or what stands for it, where there is none */
};

static const struct format *format_of(const struct hrr_isa_wave *wave, enum hrr_isa_type type)
{
    static const struct format formats[] = {
        [FP4] = {1, 0, 0x08, 0x07, 0x07, 0x07},   [FP6] = {3, 0, 0x20, 0x1f, 0x1f, 0x1f},
        [BF6] = {2, -2, 0x20, 0x1f, 0x1f, 0x1f},  [FP8] = {3, -6, 0x80, 0x7e, 0x7f, 0x7f},
        [BF8] = {2, -14, 0x80, 0x7b, 0x7c, 0x7e},
    };
    static const struct format finite_fp8 = {3, -7, 0x80, 0x7f, 0x80, 0x80};
    static const struct format finite_bf8 = {2, -15, 0x80, 0x7f, 0x80, 0x80};

    if (wave->architecture->has_finite_float8)
        return type == FP8 ? &finite_fp8 : &finite_bf8;
    return &formats[type];
}

double hrr_isa_minifloat_value(const struct hrr_isa_wave *wave, enum hrr_isa_type type,
                               uint32_t bits)
{
    const struct format *format = format_of(wave, type);
    uint32_t magnitude = bits & (format->sign - 1);
    int exponent = GREATER((int)(magnitude >> format->fraction_bits) - 1, 0);
    double value = ldexp(magnitude - ((uint32_t)exponent << format->fraction_bits),
                         exponent + format->least_exponent - format->fraction_bits);

    if (magnitude > format->greatest)
        value = magnitude == format->overflow && magnitude != format->nan ? INFINITY : NAN;
    if (format->nan == format->sign && (uint8_t)bits == format->nan)
        return NAN;
    return bits & format->sign ? -value : value;
}

/*
 * Rounds to nearest without a seed. With one, it adds the seed's top bits below those that it
 * keeps, and rounds down. In the mode that saturates halves, only an infinity overflows.
 */
static u32 minifloat_bits(const struct hrr_isa_wave *wave, enum hrr_isa_type type, f64 value,
                          const u32 *seed)
{
    const struct format *format = format_of(wave, type);
    u32 sign = signbit(value) ? format->sign : 0;
    int exponent;
    u32 magnitude;
    f64 steps;

    if (!isfinite(value))
        return sign | (isnan(value) ? format->nan : format->overflow);
    exponent = value == 0 ? format->least_exponent : GREATER(ilogb(value), format->least_exponent);
    steps = ldexp(fabs(value), format->fraction_bits - exponent);
    magnitude = (u32)(seed ? steps + ldexp(*seed, -32) : roundeven(steps)) +
                ((u32)(exponent - format->least_exponent) << format->fraction_bits);
    if (magnitude > format->greatest)
        return sign |
               (wave->mode & HRR_ISA_MODE_F16_SATURATES ? format->greatest : format->overflow);
    return magnitude == 0 && format->nan == format->sign ? 0 : sign | magnitude;
}

static f64 value_of(const struct hrr_isa_wave *wave, enum hrr_isa_type type, u32 bits)
{
    if (type == F32)
        return f32_from_bits(bits);
    if (type == F16 || type == BF16)
        return type == F16 ? f16_from_bits(bits) : bf16_from_bits(bits);
    return hrr_isa_minifloat_value(wave, type, bits);
}

static u32 bits_of(const struct hrr_isa_wave *wave, enum hrr_isa_type type, f64 value)
{
    if (type == F32)
        return f32_to_bits((f32)value);
    if (type == F16 || type == BF16)
        return type == F16 ? f16_to_bits(to_odd(value)) : bf16_to_bits(to_odd(value));
    return minifloat_bits(wave, type, value, NULL);
}

static f64 scale_of(u32 scale)
{
    return hrr_isa_scale_value((uint8_t)(scale >> 23));
}

static f64 widened(const struct hrr_isa_wave *wave, enum hrr_isa_type from, u32 elements,
                   unsigned index, u32 scale)
{
    return value_of(wave, from, elements >> index * hrr_isa_type_bits(from)) * scale_of(scale);
}

static u64 widened_pair(const struct hrr_isa_wave *wave, enum hrr_isa_type to,
                        enum hrr_isa_type from, u32 pair, u32 scale)
{
    return (u64)bits_of(wave, to, widened(wave, from, pair, 1, scale)) << hrr_isa_type_bits(to) |
           bits_of(wave, to, widened(wave, from, pair, 0, scale));
}

static u32 narrowed_pair(const struct hrr_isa_wave *wave, enum hrr_isa_type to, f64 low, f64 high,
                         u32 scale)
{
    return bits_of(wave, to, high / scale_of(scale)) << hrr_isa_type_bits(to) |
           bits_of(wave, to, low / scale_of(scale));
}

static u32 narrowed_halves(const struct hrr_isa_wave *wave, enum hrr_isa_type to,
                           enum hrr_isa_type from, u32 pair, u32 scale)
{
    return narrowed_pair(wave, to, value_of(wave, from, pair), value_of(wave, from, pair >> 16),
                         scale);
}

/* The scale is the last source. If there are two before it, their elements alternate. */
static void convert_32(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *sources = instruction->sources;
    enum hrr_isa_type to = instruction->meaning->variant >> 8;
    enum hrr_isa_type from = instruction->meaning->variant & 0xff;
    unsigned inputs = sources[2].kind == HRR_ISA_ABSENT ? 1 : 2;
    uint32_t result[32 * HRR_ISA_LANES] = {0};
    struct hrr_isa_rows spare;
    const uint32_t *scales = hrr_isa_source_rows(wave, &sources[inputs], &spare);

    if (sources[0].kind != HRR_ISA_VGPR || sources[inputs - 1].kind != HRR_ISA_VGPR ||
        (to == F16 && wave->mode & HRR_ISA_MODE_F16_SATURATES)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (size_t lane = 0; lane < wave->size; lane++) {
        f64 scale =
            hrr_isa_type_bits(to) == 6 ? 1 / scale_of(scales[lane]) : scale_of(scales[lane]);

        for (unsigned i = 0; i < 32; i++) {
            u32 bits = hrr_isa_element(hrr_isa_row(wave, sources[i % inputs].index), lane,
                                       i / inputs, hrr_isa_type_bits(from));

            hrr_isa_set_element(result, lane, i, hrr_isa_type_bits(to),
                                bits_of(wave, to, value_of(wave, from, bits) * scale));
        }
    }
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, instruction->destination.index), result,
                       instruction->destination.words, hrr_isa_exec(wave));
}

LANEWISE(cvt_f32_fp8, f32, u32, widened(wave, FP8, a, 0, ONE))
LANEWISE(cvt_pk_f32_fp8, u64, u32, widened_pair(wave, F32, FP8, a, ONE))
LANE_FUNCTION(cvt_sr_fp8_f32, u32, f32, u32, u32, minifloat_bits(wave, FP8, a, &b))
LANEWISE(cvt_pk_fp8_f32, u16, f32, narrowed_pair(wave, FP8, a, b, ONE))
LANEWISE(cvt_f32_bf8, f32, u32, widened(wave, BF8, a, 0, ONE))
LANEWISE(cvt_pk_f32_bf8, u64, u32, widened_pair(wave, F32, BF8, a, ONE))
LANE_FUNCTION(cvt_sr_bf8_f32, u32, f32, u32, u32, minifloat_bits(wave, BF8, a, &b))
LANEWISE(cvt_pk_bf8_f32, u16, f32, narrowed_pair(wave, BF8, a, b, ONE))

LANEWISE(scaled_f32_fp8, f32, u32, widened(wave, FP8, a, 0, b))
LANEWISE(scaled_f16_fp8, f16, u32, widened(wave, FP8, a, 0, b))
LANEWISE(scaled_pk_f32_fp8, u64, u32, widened_pair(wave, F32, FP8, a, b))
LANEWISE(scaled_pk_f16_fp8, u32, u32, widened_pair(wave, F16, FP8, a, b))
LANEWISE(scaled_pk_bf16_fp8, u32, u32, widened_pair(wave, BF16, FP8, a, b))
LANE_FUNCTION(scaled_pk_fp8_f32, u16, f32, f32, u32, narrowed_pair(wave, FP8, a, b, c))
LANEWISE(scaled_pk_fp8_f16, u16, u32, narrowed_halves(wave, FP8, F16, a, b))
LANEWISE(scaled_pk_fp8_bf16, u16, u32, narrowed_halves(wave, FP8, BF16, a, b))
LANEWISE(scaled_f32_bf8, f32, u32, widened(wave, BF8, a, 0, b))
LANEWISE(scaled_f16_bf8, f16, u32, widened(wave, BF8, a, 0, b))
LANEWISE(scaled_pk_f32_bf8, u64, u32, widened_pair(wave, F32, BF8, a, b))
LANEWISE(scaled_pk_f16_bf8, u32, u32, widened_pair(wave, F16, BF8, a, b))
LANEWISE(scaled_pk_bf16_bf8, u32, u32, widened_pair(wave, BF16, BF8, a, b))
LANE_FUNCTION(scaled_pk_bf8_f32, u16, f32, f32, u32, narrowed_pair(wave, BF8, a, b, c))
LANEWISE(scaled_pk_bf8_f16, u16, u32, narrowed_halves(wave, BF8, F16, a, b))
LANEWISE(scaled_pk_bf8_bf16, u16, u32, narrowed_halves(wave, BF8, BF16, a, b))
LANEWISE(scaled_pk_f32_fp4, u64, u32, widened_pair(wave, F32, FP4, a, b))
LANEWISE(scaled_pk_f16_fp4, u32, u32, widened_pair(wave, F16, FP4, a, b))
LANEWISE(scaled_pk_bf16_fp4, u32, u32, widened_pair(wave, BF16, FP4, a, b))
LANE_FUNCTION(scaled_pk_fp4_f32, u16, f32, f32, u32, narrowed_pair(wave, FP4, a, b, c))
LANEWISE(scaled_pk_fp4_f16, u16, u32, narrowed_halves(wave, FP4, F16, a, b))
LANEWISE(scaled_pk_fp4_bf16, u16, u32, narrowed_halves(wave, FP4, BF16, a, b))

/* clang-format off */
const struct hrr_isa_meaning hrr_isa_minifloat_meanings[] = {
    {"v_cvt_f32_fp8", {F32, U8}, hrr_isa_run_vector, WHOLE_RESULT, .lanes = cvt_f32_fp8},
    {"v_cvt_pk_f32_fp8", {U64, U16}, hrr_isa_run_vector, WHOLE_RESULT, .lanes = cvt_pk_f32_fp8},
    {"v_cvt_sr_fp8_f32", {U8, F32, U32}, hrr_isa_run_vector, .lanes = cvt_sr_fp8_f32},
    {"v_cvt_pk_fp8_f32", {U16, F32, F32}, hrr_isa_run_vector, KEEPS_HALF, .lanes = cvt_pk_fp8_f32},
    {"v_cvt_f32_bf8", {F32, U8}, hrr_isa_run_vector, WHOLE_RESULT, .lanes = cvt_f32_bf8},
    {"v_cvt_pk_f32_bf8", {U64, U16}, hrr_isa_run_vector, WHOLE_RESULT, .lanes = cvt_pk_f32_bf8},
    {"v_cvt_sr_bf8_f32", {U8, F32, U32}, hrr_isa_run_vector, .lanes = cvt_sr_bf8_f32},
    {"v_cvt_pk_bf8_f32", {U16, F32, F32}, hrr_isa_run_vector, KEEPS_HALF, .lanes = cvt_pk_bf8_f32},

    {"v_cvt_scalef32_f32_fp8", {F32, U8, F32}, hrr_isa_run_vector, .lanes = scaled_f32_fp8},
    {"v_cvt_scalef32_f16_fp8", {F16, U8, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_f16_fp8},
    {"v_cvt_scalef32_pk_f32_fp8", {U64, U16, F32}, hrr_isa_run_vector, .lanes = scaled_pk_f32_fp8},
    {"v_cvt_scalef32_pk_f16_fp8", {F16X2, U16, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_f16_fp8},
    {"v_cvt_scalef32_pk_bf16_fp8", {BF16X2, U16, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_bf16_fp8},
    {"v_cvt_scalef32_pk_fp8_f32", {U16, F32, F32, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_fp8_f32},
    {"v_cvt_scalef32_pk_fp8_f16", {U16, F16X2, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_fp8_f16},
    {"v_cvt_scalef32_pk_fp8_bf16", {U16, BF16X2, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_fp8_bf16},
    {"v_cvt_scalef32_f32_bf8", {F32, U8, F32}, hrr_isa_run_vector, .lanes = scaled_f32_bf8},
    {"v_cvt_scalef32_f16_bf8", {F16, U8, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_f16_bf8},
    {"v_cvt_scalef32_pk_f32_bf8", {U64, U16, F32}, hrr_isa_run_vector, .lanes = scaled_pk_f32_bf8},
    {"v_cvt_scalef32_pk_f16_bf8", {F16X2, U16, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_f16_bf8},
    {"v_cvt_scalef32_pk_bf16_bf8", {BF16X2, U16, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_bf16_bf8},
    {"v_cvt_scalef32_pk_bf8_f32", {U16, F32, F32, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_bf8_f32},
    {"v_cvt_scalef32_pk_bf8_f16", {U16, F16X2, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_bf8_f16},
    {"v_cvt_scalef32_pk_bf8_bf16", {U16, BF16X2, F32}, hrr_isa_run_vector, KEEPS_HALF,
     .lanes = scaled_pk_bf8_bf16},
    {"v_cvt_scalef32_pk_f32_fp4", {U64, U8, F32}, hrr_isa_run_vector, .lanes = scaled_pk_f32_fp4},
    {"v_cvt_scalef32_pk_f16_fp4", {F16X2, U8, F32}, hrr_isa_run_vector, .lanes = scaled_pk_f16_fp4},
    {"v_cvt_scalef32_pk_bf16_fp4", {BF16X2, U8, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_bf16_fp4},
    {"v_cvt_scalef32_pk_fp4_f32", {U8, F32, F32, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_fp4_f32},
    {"v_cvt_scalef32_pk_fp4_f16", {U8, F16X2, F32}, hrr_isa_run_vector, .lanes = scaled_pk_fp4_f16},
    {"v_cvt_scalef32_pk_fp4_bf16", {U8, BF16X2, F32}, hrr_isa_run_vector,
     .lanes = scaled_pk_fp4_bf16},

    {"v_cvt_scalef32_pk32_f32_fp6", {U1024, U192, F32}, convert_32, .variant = FORMATS(F32, FP6)},
    {"v_cvt_scalef32_pk32_f16_fp6", {U512, U192, F32}, convert_32, .variant = FORMATS(F16, FP6)},
    {"v_cvt_scalef32_pk32_bf16_fp6", {U512, U192, F32}, convert_32, .variant = FORMATS(BF16, FP6)},
    {"v_cvt_scalef32_pk32_fp6_f16", {U192, U512, F32}, convert_32, .variant = FORMATS(FP6, F16)},
    {"v_cvt_scalef32_pk32_fp6_bf16", {U192, U512, F32}, convert_32, .variant = FORMATS(FP6, BF16)},
    {"v_cvt_scalef32_2xpk16_fp6_f32", {U192, U512, U512, F32}, convert_32,
     .variant = FORMATS(FP6, F32)},
    {"v_cvt_scalef32_pk32_f32_bf6", {U1024, U192, F32}, convert_32, .variant = FORMATS(F32, BF6)},
    {"v_cvt_scalef32_pk32_f16_bf6", {U512, U192, F32}, convert_32, .variant = FORMATS(F16, BF6)},
    {"v_cvt_scalef32_pk32_bf16_bf6", {U512, U192, F32}, convert_32, .variant = FORMATS(BF16, BF6)},
    {"v_cvt_scalef32_pk32_bf6_f16", {U192, U512, F32}, convert_32, .variant = FORMATS(BF6, F16)},
    {"v_cvt_scalef32_pk32_bf6_bf16", {U192, U512, F32}, convert_32, .variant = FORMATS(BF6, BF16)},
    {"v_cvt_scalef32_2xpk16_bf6_f32", {U192, U512, U512, F32}, convert_32,
     .variant = FORMATS(BF6, F32)},
    {0},
};
/* clang-format on */

#include "softgpu/isa/texel.h"

#include "common/array.h"
#include "softgpu/isa/bit_math.h"
#include "softgpu/isa/lanes.h"

#include <math.h>

static const struct {
    uint8_t channels;
    uint8_t channel_size;
} shapes[] = {
    [HRR_ISA_DATA_8] = {1, 1},        [HRR_ISA_DATA_16] = {1, 2},
    [HRR_ISA_DATA_32] = {1, 4},       [HRR_ISA_DATA_8_8] = {2, 1},
    [HRR_ISA_DATA_16_16] = {2, 2},    [HRR_ISA_DATA_32_32] = {2, 4},
    [HRR_ISA_DATA_8_8_8_8] = {4, 1},  [HRR_ISA_DATA_16_16_16_16] = {4, 2},
    [HRR_ISA_DATA_32_32_32] = {3, 4}, [HRR_ISA_DATA_32_32_32_32] = {4, 4},
};

bool hrr_isa_texel_format_init(struct hrr_isa_texel_format *format, uint32_t data, uint32_t number,
                               uint32_t selects)
{
    if (data >= HRR_COUNT(shapes) || shapes[data].channels == 0)
        return false;
    *format = (struct hrr_isa_texel_format){shapes[data].channels, shapes[data].channel_size,
                                            number, selects};
    if (number == HRR_ISA_FLOAT)
        return format->channel_size > 1;
    if (number == HRR_ISA_SRGB)
        return format->channel_size == 1;
    if (number == HRR_ISA_UNORM || number == HRR_ISA_SNORM)
        return format->channel_size < 4;
    return number == HRR_ISA_UINT || number == HRR_ISA_SINT;
}

static uint32_t select_of(const struct hrr_isa_texel_format *format, unsigned channel)
{
    return hrr_isa_bits(format->selects, 3 * channel + 2, 3 * channel);
}

/* The fourth stored channel of an sRGB texel is alpha, which is linear. */
static enum hrr_isa_number_format number_of(const struct hrr_isa_texel_format *format,
                                            uint32_t position)
{
    return format->number == HRR_ISA_SRGB && position == 3 ? HRR_ISA_UNORM : format->number;
}

/* The curve of IEC 61966-2-1. */
static f64 srgb_to_linear(f64 encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static f64 linear_to_srgb(f64 linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static uint32_t widen(const struct hrr_isa_texel_format *format, uint32_t position, uint32_t stored)
{
    unsigned bits = 8 * format->channel_size;
    i64 as_signed = hrr_isa_sign_extend(stored, bits);

    switch (number_of(format, position)) {
    case HRR_ISA_UNORM:
        return f32_to_bits((f32)stored / (f32)hrr_isa_low_bits(bits));
    case HRR_ISA_SRGB:
        return f32_to_bits((f32)srgb_to_linear(stored / (f64)UINT8_MAX));
    case HRR_ISA_SNORM:
        return f32_to_bits(fmaxf((f32)as_signed / (f32)hrr_isa_low_bits(bits - 1), -1));
    case HRR_ISA_SINT:
        return (u32)as_signed;
    case HRR_ISA_FLOAT:
        return bits == 16 ? f32_to_bits(f16_from_bits(stored)) : stored;
    default:
        return stored;
    }
}

static uint32_t narrow(const struct hrr_isa_texel_format *format, uint32_t position, uint32_t value)
{
    unsigned bits = 8 * format->channel_size;
    i64 greatest = (i64)hrr_isa_low_bits(bits);
    i64 greatest_signed = greatest / 2;
    f64 real = isnan(f32_from_bits(value)) ? 0 : f32_from_bits(value);

    switch (number_of(format, position)) {
    case HRR_ISA_UNORM:
        return (u32)roundeven(BOUNDED(real, 0, 1) * (f64)greatest);
    case HRR_ISA_SRGB:
        return (u32)roundeven(linear_to_srgb(BOUNDED(real, 0, 1)) * UINT8_MAX);
    case HRR_ISA_SNORM:
        return (u32)(i32)roundeven(BOUNDED(real, -1, 1) * (f64)greatest_signed);
    case HRR_ISA_SINT:
        return (u32)BOUNDED((i32)value, -greatest_signed - 1, greatest_signed);
    case HRR_ISA_FLOAT:
        return bits == 16 ? f16_to_bits(f32_from_bits(value)) : value;
    default:
        return (u32)LESSER(value, greatest);
    }
}

void hrr_isa_texel_unpack(const struct hrr_isa_texel_format *format, const uint8_t *bytes,
                          uint32_t values[4])
{
    bool is_integer = format->number == HRR_ISA_UINT || format->number == HRR_ISA_SINT;

    for (unsigned channel = 0; channel < 4; channel++) {
        uint32_t select = select_of(format, channel);
        uint32_t source = select - HRR_ISA_SELECT_X;
        uint32_t stored = 0;

        if (source < format->channels)
            memcpy(&stored, bytes + source * format->channel_size, format->channel_size);
        if (select == HRR_ISA_SELECT_1)
            values[channel] = is_integer ? 1 : f32_to_bits(1);
        else
            values[channel] = widen(format, source, stored);
    }
}

void hrr_isa_texel_pack(const struct hrr_isa_texel_format *format, const uint32_t values[4],
                        uint8_t *bytes)
{
    memset(bytes, 0, format->channels * format->channel_size);
    for (unsigned channel = 4; channel-- > 0;) {
        uint32_t target = select_of(format, channel) - HRR_ISA_SELECT_X;
        uint32_t stored = narrow(format, target, values[channel]);

        if (target < format->channels)
            memcpy(bytes + target * format->channel_size, &stored, format->channel_size);
    }
}

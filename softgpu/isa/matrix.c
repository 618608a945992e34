/*
 * The matrix instructions: D = A * B + C for one or more blocks, where A is size x depth, B is
 * depth x size, and all are spread over a wave's lanes. They ignore EXEC.
 */
#include "common/half.h"
#include "softgpu/isa/float8.h"
#include "softgpu/isa/vector.h"

#include <math.h>

#define MAX_INPUT_ELEMENTS (8 * HRR_ISA_LANES)
#define MAX_SIZE 32

enum element {
    ELEMENT_F32,
    ELEMENT_XF32,
    ELEMENT_F64,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_I8,
    ELEMENT_FP8,
    ELEMENT_BF8,
};

/* A matrix opcode's variant. Its depth and its number of blocks follow from its operands' sizes. */
#define SHAPE(size, a, b) ((size) << 8 | ELEMENT_##a << 4 | ELEMENT_##b)

struct shape {
    unsigned size;
    unsigned depth;
    unsigned blocks;
    unsigned per_lane; /* elements of A, and of B */
    enum element elements[2];
    enum hrr_isa_type result;
    bool flushes; /* gfx90a's 16-bit forms take subnormal sources and results as zero */
};

static unsigned element_bits(enum element element)
{
    static const uint8_t bits[] = {
        [ELEMENT_F32] = 32,  [ELEMENT_XF32] = 32, [ELEMENT_F64] = 64, [ELEMENT_F16] = 16,
        [ELEMENT_BF16] = 16, [ELEMENT_I8] = 8,    [ELEMENT_FP8] = 8,  [ELEMENT_BF8] = 8,
    };

    return bits[element];
}

static struct shape shape_of(const struct hrr_isa_instruction *instruction)
{
    uint32_t variant = instruction->opcode->variant;
    struct shape shape = {.size = variant >> 8,
                          .elements = {hrr_isa_bits(variant, 7, 4), hrr_isa_bits(variant, 3, 0)},
                          .flushes = instruction->opcode->flags & FLUSHES};
    unsigned results = instruction->destination.words * HRR_ISA_LANES;

    shape.result = shape.elements[0] == ELEMENT_I8 ? I32 : F32;
    if (shape.elements[0] == ELEMENT_F64) {
        shape.result = F64;
        results /= 2;
    }
    shape.blocks = results / (shape.size * shape.size);
    shape.per_lane = 32U * instruction->sources[0].words / element_bits(shape.elements[0]);
    shape.depth = shape.per_lane * HRR_ISA_LANES / (shape.size * shape.blocks);
    return shape;
}

static double flushed(const struct shape *shape, double value, double least_normal)
{
    return shape->flushes && fabs(value) < least_normal ? copysign(0, value) : value;
}

static double element_value(const struct shape *shape, enum element element, uint64_t bits)
{
    switch (element) {
    case ELEMENT_F32:
        return f32_from_bits((u32)bits);
    case ELEMENT_XF32: /* a float of which only ten fraction bits count */
        return isnan(f32_from_bits((u32)bits)) ? NAN : f32_from_bits((u32)bits & 0xffffe000);
    case ELEMENT_F64:
        return f64_from_bits(bits);
    case ELEMENT_F16:
        return flushed(shape, hrr_isa_half_value((u16)bits), 0x1p-14);
    case ELEMENT_BF16:
        return flushed(shape, hrr_bfloat_to_float((u16)bits), 0x1p-126);
    case ELEMENT_I8:
        return (int8_t)bits;
    default:
        return hrr_isa_float8_value(element == ELEMENT_FP8 ? HRR_ISA_FP8 : HRR_ISA_BF8,
                                    (uint8_t)bits);
    }
}

/* blgp: the lane whose part of B each lane uses. */
static unsigned patterned_lane(unsigned pattern, unsigned lane)
{
    switch (pattern) {
    case 0:
        return lane;
    case 1:
    case 2:
        return lane % 32 + 32 * (pattern - 1);
    case 3:
        return (lane + 16) % HRR_ISA_LANES;
    default:
        return lane % 16 + 16 * (pattern - 4);
    }
}

/*
 * Reads A (source 0) or B (source 1) as values[block][k][x], x being A's row or B's column. Lanes
 * go through x first, then blocks, then groups of `per_lane` values of k.
 */
static void read_input(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                       const struct shape *shape, unsigned source, double *values)
{
    const struct hrr_isa_operand *operand = &instruction->sources[source];
    const uint32_t *rows = hrr_isa_row(wave, operand->index);
    enum element element = shape->elements[source];
    unsigned pattern = source == 1 && shape->result != F64 ? instruction->matrix.lane_pattern : 0;

    for (unsigned lane = 0; lane < HRR_ISA_LANES; lane++) {
        unsigned from = patterned_lane(pattern, lane);
        uint64_t bits = operand->words == 2 ? get_u64(rows, from) : rows[from];
        unsigned block = lane / shape->size % shape->blocks;
        unsigned first_k = lane / (shape->size * shape->blocks) * shape->per_lane;

        for (unsigned i = 0; i < shape->per_lane; i++)
            values[(block * shape->depth + first_k + i) * shape->size + lane % shape->size] =
                element_value(shape, element, bits >> (i * element_bits(element)));
    }
}

/*
 * Where a row of C or D starts, counted in words from its first register. The row takes adjacent
 * lanes. Four rows at a time share lanes and take adjacent registers; with doubles, one does.
 */
static size_t row_start(const struct shape *shape, unsigned block, unsigned row)
{
    unsigned height = shape->result == F64 ? 1 : 4;
    unsigned lane_groups = HRR_ISA_LANES / shape->size;
    unsigned band = shape->size == 4 ? row / height * shape->blocks + block
                                     : (block * shape->size + row) / height;
    size_t item = band / lane_groups * height + row % height;

    return item * hrr_isa_type_words(shape->result) * HRR_ISA_LANES +
           band % lane_groups * shape->size;
}

/* A constant C has the same value everywhere. */
static void read_addend(struct hrr_isa_wave *wave, const struct hrr_isa_operand *operand,
                        const struct shape *shape, size_t start, double *sums)
{
    const uint32_t *rows = hrr_isa_row(wave, operand->index) + start;

    for (unsigned column = 0; column < shape->size; column++) {
        uint64_t bits = hrr_isa_read_scalar(wave, operand);

        if (operand->kind == HRR_ISA_VGPR)
            bits = shape->result == F64 ? get_u64(rows, column) : rows[column];
        if (shape->result == F64)
            sums[column] = f64_from_bits(bits);
        else if (shape->result == F32)
            sums[column] = flushed(shape, f32_from_bits((u32)bits), 0x1p-126);
        else
            sums[column] = (i32)bits;
    }
}

/* Floats and doubles round after each product. Narrower types sum in a double, and round once. */
HRR_ISA_WIDE static void add_products(const struct shape *shape, const double *a_column,
                                      const double *b, double *restrict sums)
{
    size_t size = shape->size;

    for (size_t k = 0; k < shape->depth; k++, b += size) {
        double a = a_column[k * size];

        if (shape->elements[0] == ELEMENT_F32) {
            for (size_t column = 0; column < size; column++)
                sums[column] = fmaf((f32)a, (f32)b[column], (f32)sums[column]);
        } else {
            for (size_t column = 0; column < size; column++)
                sums[column] = fma(a, b[column], sums[column]);
        }
    }
}

static void write_sums(const struct shape *shape, const double *sums, uint32_t *rows)
{
    for (unsigned column = 0; column < shape->size; column++) {
        if (shape->result == F64)
            put_f64(rows, column, sums[column]);
        else if (shape->result == F32)
            put_f32(rows, column, (f32)flushed(shape, (f32)sums[column], 0x1p-126));
        else
            put_i32(rows, column, (i64)sums[column]);
    }
}

static void negate(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = -values[i];
}

static void multiply(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_matrix_controls *controls = &instruction->matrix;
    struct shape shape = shape_of(instruction);
    size_t block_size = (size_t)shape.size * shape.depth;
    /* With doubles, gfx942 uses blgp to negate the sources, and nothing is broadcast. */
    unsigned negated = instruction->opcode->flags & NEGATES ? controls->lane_pattern : 0;
    unsigned sharing = shape.result == F64 ? 1 : 1U << controls->broadcast_size;
    double inputs[2][MAX_INPUT_ELEMENTS] = {0};
    uint32_t result[MAX_SIZE * HRR_ISA_LANES];

    if (sharing > shape.blocks || (shape.result == F64 && controls->lane_pattern != negated)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (unsigned source = 0; source < 2; source++) {
        read_input(wave, instruction, &shape, source, inputs[source]);
        if (hrr_isa_bit(negated, source))
            negate(inputs[source], shape.blocks * block_size);
    }
    for (unsigned block = 0; block < shape.blocks; block++) {
        unsigned a_block = block / sharing * sharing + controls->broadcast_block % sharing;

        for (unsigned row = 0; row < shape.size; row++) {
            size_t start = row_start(&shape, block, row);
            double sums[MAX_SIZE] = {0};

            read_addend(wave, &instruction->sources[2], &shape, start, sums);
            if (hrr_isa_bit(negated, 2))
                negate(sums, shape.size);
            add_products(&shape, &inputs[0][a_block * block_size + row],
                         &inputs[1][block * block_size], sums);
            write_sums(&shape, sums, result + start);
        }
    }
    memcpy(hrr_isa_row(wave, instruction->destination.index), result,
           instruction->destination.words * sizeof(uint32_t[HRR_ISA_LANES]));
}

enum {
    ON_GFX90A = MATRIX | GFX90A_ONLY,
    ON_GFX942 = MATRIX | GFX942_ONLY,
};

/* clang-format off */
const struct hrr_isa_opcode hrr_isa_matrix_opcodes[] = {
    {VOP3P + 64, "v_mfma_f32_32x32x1f32", {U1024, U32, U32, U1024}, multiply, ON_GFX90A,
     SHAPE(32, F32, F32)},
    {VOP3P + 65, "v_mfma_f32_16x16x1f32", {U512, U32, U32, U512}, multiply, ON_GFX90A,
     SHAPE(16, F32, F32)},
    {VOP3P + 66, "v_mfma_f32_4x4x1f32", {U128, U32, U32, U128}, multiply, ON_GFX90A,
     SHAPE(4, F32, F32)},
    {VOP3P + 68, "v_mfma_f32_32x32x2f32", {U512, U32, U32, U512}, multiply, ON_GFX90A,
     SHAPE(32, F32, F32)},
    {VOP3P + 69, "v_mfma_f32_16x16x4f32", {U128, U32, U32, U128}, multiply, ON_GFX90A,
     SHAPE(16, F32, F32)},
    {VOP3P + 72, "v_mfma_f32_32x32x4f16", {U1024, U64, U64, U1024}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(32, F16, F16)},
    {VOP3P + 73, "v_mfma_f32_16x16x4f16", {U512, U64, U64, U512}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(16, F16, F16)},
    {VOP3P + 74, "v_mfma_f32_4x4x4f16", {U128, U64, U64, U128}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(4, F16, F16)},
    {VOP3P + 76, "v_mfma_f32_32x32x8f16", {U512, U64, U64, U512}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(32, F16, F16)},
    {VOP3P + 77, "v_mfma_f32_16x16x16f16", {U128, U64, U64, U128}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(16, F16, F16)},
    {VOP3P + 80, "v_mfma_i32_32x32x4i8", {U1024, U32, U32, U1024}, multiply, ON_GFX90A,
     SHAPE(32, I8, I8)},
    {VOP3P + 81, "v_mfma_i32_16x16x4i8", {U512, U32, U32, U512}, multiply, ON_GFX90A,
     SHAPE(16, I8, I8)},
    {VOP3P + 82, "v_mfma_i32_4x4x4i8", {U128, U32, U32, U128}, multiply, ON_GFX90A,
     SHAPE(4, I8, I8)},
    {VOP3P + 84, "v_mfma_i32_32x32x8i8", {U512, U32, U32, U512}, multiply, ON_GFX90A,
     SHAPE(32, I8, I8)},
    {VOP3P + 85, "v_mfma_i32_16x16x16i8", {U128, U32, U32, U128}, multiply, ON_GFX90A,
     SHAPE(16, I8, I8)},
    {VOP3P + 99, "v_mfma_f32_32x32x4bf16_1k", {U1024, U64, U64, U1024}, multiply,
     ON_GFX90A | FLUSHES, SHAPE(32, BF16, BF16)},
    {VOP3P + 100, "v_mfma_f32_16x16x4bf16_1k", {U512, U64, U64, U512}, multiply,
     ON_GFX90A | FLUSHES, SHAPE(16, BF16, BF16)},
    {VOP3P + 101, "v_mfma_f32_4x4x4bf16_1k", {U128, U64, U64, U128}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(4, BF16, BF16)},
    {VOP3P + 102, "v_mfma_f32_32x32x8bf16_1k", {U512, U64, U64, U512}, multiply,
     ON_GFX90A | FLUSHES, SHAPE(32, BF16, BF16)},
    {VOP3P + 103, "v_mfma_f32_16x16x16bf16_1k", {U128, U64, U64, U128}, multiply,
     ON_GFX90A | FLUSHES, SHAPE(16, BF16, BF16)},
    {VOP3P + 104, "v_mfma_f32_32x32x2bf16", {U1024, U32, U32, U1024}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(32, BF16, BF16)},
    {VOP3P + 105, "v_mfma_f32_16x16x2bf16", {U512, U32, U32, U512}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(16, BF16, BF16)},
    {VOP3P + 107, "v_mfma_f32_4x4x2bf16", {U128, U32, U32, U128}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(4, BF16, BF16)},
    {VOP3P + 108, "v_mfma_f32_32x32x4bf16", {U512, U32, U32, U512}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(32, BF16, BF16)},
    {VOP3P + 109, "v_mfma_f32_16x16x8bf16", {U128, U32, U32, U128}, multiply, ON_GFX90A | FLUSHES,
     SHAPE(16, BF16, BF16)},
    {VOP3P + 110, "v_mfma_f64_16x16x4f64", {F64X4, U64, U64, F64X4}, multiply, ON_GFX90A,
     SHAPE(16, F64, F64)},
    {VOP3P + 111, "v_mfma_f64_4x4x4f64", {F64, U64, U64, F64}, multiply, ON_GFX90A,
     SHAPE(4, F64, F64)},

    {VOP3P + 62, "v_mfma_f32_16x16x8_xf32", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, XF32, XF32)},
    {VOP3P + 63, "v_mfma_f32_32x32x4_xf32", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, XF32, XF32)},
    {VOP3P + 64, "v_mfma_f32_32x32x1_2b_f32", {U1024, U32, U32, U1024}, multiply, ON_GFX942,
     SHAPE(32, F32, F32)},
    {VOP3P + 65, "v_mfma_f32_16x16x1_4b_f32", {U512, U32, U32, U512}, multiply, ON_GFX942,
     SHAPE(16, F32, F32)},
    {VOP3P + 66, "v_mfma_f32_4x4x1_16b_f32", {U128, U32, U32, U128}, multiply, ON_GFX942,
     SHAPE(4, F32, F32)},
    {VOP3P + 68, "v_mfma_f32_32x32x2_f32", {U512, U32, U32, U512}, multiply, ON_GFX942,
     SHAPE(32, F32, F32)},
    {VOP3P + 69, "v_mfma_f32_16x16x4_f32", {U128, U32, U32, U128}, multiply, ON_GFX942,
     SHAPE(16, F32, F32)},
    {VOP3P + 72, "v_mfma_f32_32x32x4_2b_f16", {U1024, U64, U64, U1024}, multiply, ON_GFX942,
     SHAPE(32, F16, F16)},
    {VOP3P + 73, "v_mfma_f32_16x16x4_4b_f16", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(16, F16, F16)},
    {VOP3P + 74, "v_mfma_f32_4x4x4_16b_f16", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(4, F16, F16)},
    {VOP3P + 76, "v_mfma_f32_32x32x8_f16", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, F16, F16)},
    {VOP3P + 77, "v_mfma_f32_16x16x16_f16", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, F16, F16)},
    {VOP3P + 80, "v_mfma_i32_32x32x4_2b_i8", {U1024, U32, U32, U1024}, multiply, ON_GFX942,
     SHAPE(32, I8, I8)},
    {VOP3P + 81, "v_mfma_i32_16x16x4_4b_i8", {U512, U32, U32, U512}, multiply, ON_GFX942,
     SHAPE(16, I8, I8)},
    {VOP3P + 82, "v_mfma_i32_4x4x4_16b_i8", {U128, U32, U32, U128}, multiply, ON_GFX942,
     SHAPE(4, I8, I8)},
    {VOP3P + 86, "v_mfma_i32_32x32x16_i8", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, I8, I8)},
    {VOP3P + 87, "v_mfma_i32_16x16x32_i8", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, I8, I8)},
    {VOP3P + 93, "v_mfma_f32_32x32x4_2b_bf16", {U1024, U64, U64, U1024}, multiply, ON_GFX942,
     SHAPE(32, BF16, BF16)},
    {VOP3P + 94, "v_mfma_f32_16x16x4_4b_bf16", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(16, BF16, BF16)},
    {VOP3P + 95, "v_mfma_f32_4x4x4_16b_bf16", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(4, BF16, BF16)},
    {VOP3P + 96, "v_mfma_f32_32x32x8_bf16", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, BF16, BF16)},
    {VOP3P + 97, "v_mfma_f32_16x16x16_bf16", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, BF16, BF16)},
    {VOP3P + 110, "v_mfma_f64_16x16x4_f64", {F64X4, U64, U64, F64X4}, multiply, ON_GFX942 | NEGATES,
     SHAPE(16, F64, F64)},
    {VOP3P + 111, "v_mfma_f64_4x4x4_4b_f64", {F64, U64, U64, F64}, multiply, ON_GFX942 | NEGATES,
     SHAPE(4, F64, F64)},
    {VOP3P + 112, "v_mfma_f32_16x16x32_bf8_bf8", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, BF8, BF8)},
    {VOP3P + 113, "v_mfma_f32_16x16x32_bf8_fp8", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, BF8, FP8)},
    {VOP3P + 114, "v_mfma_f32_16x16x32_fp8_bf8", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, FP8, BF8)},
    {VOP3P + 115, "v_mfma_f32_16x16x32_fp8_fp8", {U128, U64, U64, U128}, multiply, ON_GFX942,
     SHAPE(16, FP8, FP8)},
    {VOP3P + 116, "v_mfma_f32_32x32x16_bf8_bf8", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, BF8, BF8)},
    {VOP3P + 117, "v_mfma_f32_32x32x16_bf8_fp8", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, BF8, FP8)},
    {VOP3P + 118, "v_mfma_f32_32x32x16_fp8_bf8", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, FP8, BF8)},
    {VOP3P + 119, "v_mfma_f32_32x32x16_fp8_fp8", {U512, U64, U64, U512}, multiply, ON_GFX942,
     SHAPE(32, FP8, FP8)},

    {0},
};
/* clang-format on */

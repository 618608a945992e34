/*
 * The matrix instructions, CDNA's MFMA and RDNA's WMMA: D = A * B + C for one or more blocks, all
 * spread over a wave's lanes. They ignore EXEC.
 */
#include "softgpu/isa/matrix.h"

#include "softgpu/isa/element.h"
#include "softgpu/isa/vector.h"

#define MAX_FACTOR_ELEMENTS 2048
#define MAX_SIZE 32

/* One instruction, as it runs. */
struct product {
    struct hrr_isa_wave *wave;
    const struct hrr_isa_instruction *instruction;
    struct hrr_isa_shape shape;
    enum hrr_isa_type result;
    bool is_mfma;
    bool flushes;
    unsigned negated; /* bit N is about the whole of source N */
};

/* Where a row of C or D is. It takes adjacent lanes, and the same element of each. */
struct row_place {
    unsigned first_lane;
    unsigned element;
};

static double flushed(const struct product *product, double value, double least_normal)
{
    return product->flushes && fabs(value) < least_normal ? copysign(0, value) : value;
}

/* With integers WMMA's neg says which are signed. With floats it negates low and high halves. */
HRR_ISA_INLINE double factor_value(const struct product *product, unsigned source,
                                   const uint32_t *rows, unsigned lane, unsigned index)
{
    const struct hrr_isa_packing *packing = &product->instruction->packing;
    enum hrr_isa_type type = product->instruction->sources[source].type;
    uint32_t half_sign =
        hrr_isa_bit(index % 2 ? packing->negate_high : packing->negate_low, source) ? 0x8000 : 0;
    bool is_signed = product->is_mfma || hrr_isa_bit(packing->negate_low, source);

    switch (type) {
    case F64:
        return get_f64(rows, lane);
    case F32:
        return get_f32(rows, lane);
    case XF32:
        return isnan(f32_from_bits(hrr_isa_element(rows, lane, index, 32)))
                   ? NAN
                   : f32_from_bits(hrr_isa_element(rows, lane, index, 32) & 0xffffe000);
    case F16:
        return flushed(product, f16_from_bits(hrr_isa_element(rows, lane, index, 16) ^ half_sign),
                       0x1p-14);
    case BF16:
        return flushed(product, bf16_from_bits(hrr_isa_element(rows, lane, index, 16) ^ half_sign),
                       0x1p-126);
    case I8:
        return (int)((hrr_isa_element(rows, lane, index, 8) & 0xff) ^ 0x80 * is_signed) -
               0x80 * is_signed;
    case I4:
        return (int)((hrr_isa_element(rows, lane, index, 4) & 0xf) ^ 8 * is_signed) - 8 * is_signed;
    default:
        return hrr_isa_minifloat_value(product->wave, type,
                                       hrr_isa_element(rows, lane, index, hrr_isa_type_bits(type)));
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

/* Whether cbsz, abid and blgp have their first uses, which are to repeat parts of A and B. */
static bool broadcasts(const struct product *product)
{
    return product->result != F64 &&
           !(product->instruction->meaning->flags & (SPARSE | CHOOSES_FORMATS));
}

/* A long wave on RDNA 4 keeps the second quarter of a dimension in its third group of lanes. */
static unsigned swapped_quarter(unsigned quarter)
{
    return quarter % 2 * 2 + quarter / 2;
}

/* The 2-bit positions of a sparse lane's elements. A register holds several sets of them. */
static uint32_t sparse_positions(const struct product *product, unsigned lane, unsigned count)
{
    const struct hrr_isa_instruction *instruction = product->instruction;
    unsigned set = instruction->packing.select_low;

    if (product->is_mfma)
        set = instruction->matrix.broadcast_size ? 0 : instruction->matrix.broadcast_block;
    return hrr_isa_row(product->wave, instruction->sources[3].index)[lane] >> set * 2 * count % 32;
}

/* Each lane has a byte that scales 32 values of k, in its row of A or its column of B. */
HRR_ISA_INLINE double scale_of(const struct product *product, unsigned source, unsigned k,
                               unsigned x)
{
    const struct hrr_isa_instruction *instruction = product->instruction;
    const uint32_t *scales = hrr_isa_row(product->wave, instruction->sources[3].index);

    if (instruction->encoding != VOP3PX2)
        return 1;
    return hrr_isa_scale_value((uint8_t)(scales[k / 32 * product->shape.size + x] >> 8 * source));
}

/*
 * Reads A (source 0) or B (source 1) as values[block][k][x], x being A's row or B's column. Lanes
 * go through x first, then blocks, then groups of values of k. Any order of k would do for a dense
 * product of like types, as long as A and B agree.
 */
HRR_ISA_WIDE static void read_factor(const struct product *product, unsigned source, double *values)
{
    const struct hrr_isa_instruction *instruction = product->instruction;
    const struct hrr_isa_operand *operand = &instruction->sources[source];
    const uint32_t *rows = hrr_isa_row(product->wave, operand->index);
    struct hrr_isa_shape shape = product->shape;
    unsigned spread = source == 0 && instruction->meaning->flags & SPARSE ? 2 : 1;
    unsigned count = 32 * operand->words / hrr_isa_type_bits(operand->type);
    unsigned groups = shape.depth / (spread * count);
    /* A lane's 32 bytes are two runs of k, which lie half the depth apart. */
    unsigned run =
        instruction->meaning->flags & CHOOSES_FORMATS && operand->words == 8 ? 16 : count;
    unsigned pattern = source == 1 && broadcasts(product) ? instruction->matrix.lane_pattern : 0;
    double sign = hrr_isa_bit(product->negated, source) ? -1 : 1;

    for (unsigned place = 0; place < groups * shape.blocks; place++) {
        unsigned group =
            !product->is_mfma && groups == 4 ? swapped_quarter(place) : place / shape.blocks;
        double *block = values + place % shape.blocks * shape.depth * shape.size;

        for (unsigned i = 0; i < count; i++) {
            unsigned k = (i / run * groups + group) * run + i % run;

            for (unsigned x = 0; x < shape.size; x++) {
                unsigned lane = patterned_lane(pattern, place * shape.size + x);
                unsigned dense_k =
                    spread == 1 ? k
                                : k / 2 * 4 + (sparse_positions(product, lane, count) >> 2 * i & 3);

                block[dense_k * shape.size + x] = sign * scale_of(product, source, k, x) *
                                                  factor_value(product, source, rows, lane, i);
            }
        }
    }
}

/* Four rows at a time share lanes and take adjacent registers. With doubles, one does. */
static struct row_place mfma_row(const struct product *product, unsigned block, unsigned row)
{
    const struct hrr_isa_shape *shape = &product->shape;
    unsigned height = product->result == F64 ? 1 : 4;
    unsigned lane_groups = HRR_ISA_LANES / shape->size;
    unsigned band = shape->size == 4 ? row / height * shape->blocks + block
                                     : (block * shape->size + row) / height;

    return (struct row_place){band % lane_groups * shape->size,
                              band / lane_groups * height + row % height};
}

/* RDNA 3 deals the rows to its groups of 16 lanes in turn, and op_sel chooses a half of each word.
 */
static struct row_place wmma_row(const struct product *product, unsigned row)
{
    unsigned groups = product->wave->size / 16;
    unsigned height = 16 / groups;

    if (!product->wave->architecture->repeats_matrix_sources)
        return (struct row_place){16 * (groups == 4 ? swapped_quarter(row / height) : row / height),
                                  row % height};
    if (hrr_isa_type_is_half(product->result))
        return (struct row_place){row % groups * 16,
                                  row / groups * 2 +
                                      hrr_isa_bit(product->instruction->packing.select_low, 2)};
    return (struct row_place){row % groups * 16, row / groups};
}

HRR_ISA_INLINE double sum_value(const struct product *product, uint64_t bits)
{
    switch (product->result) {
    case F64:
        return f64_from_bits(bits);
    case F32:
        return flushed(product, f32_from_bits((u32)bits), 0x1p-126);
    case F16:
        return f16_from_bits((u32)bits);
    case BF16:
        return bf16_from_bits((u32)bits);
    default:
        return (i32)bits;
    }
}

/* A constant C has the same value everywhere. */
HRR_ISA_INLINE void read_addend(const struct product *product, struct row_place place, double *sums)
{
    const struct hrr_isa_instruction *instruction = product->instruction;
    const struct hrr_isa_operand *operand = &instruction->sources[2];
    const uint32_t *rows = hrr_isa_row(product->wave, operand->index);
    unsigned width = hrr_isa_type_bits(product->result);
    bool is_absolute = product->result != I32 && hrr_isa_bit(instruction->packing.negate_high, 2);

    for (unsigned column = 0; column < product->shape.size; column++) {
        unsigned lane = place.first_lane + column;
        uint64_t bits = hrr_isa_read_scalar(product->wave, operand);

        if (operand->kind == HRR_ISA_VGPR)
            bits = width == 64 ? get_u64(rows + 2 * place.element * HRR_ISA_LANES, lane)
                               : hrr_isa_element(rows, lane, place.element, width);
        sums[column] = is_absolute ? fabs(sum_value(product, bits)) : sum_value(product, bits);
        if (hrr_isa_bit(product->negated, 2))
            sums[column] = -sums[column];
    }
}

/* Floats and doubles round after each product. Narrower types sum in a double, and round once. */
HRR_ISA_INLINE void add_products(const struct product *product, size_t size, const double *a_column,
                                 const double *b, double *restrict sums)
{
    for (size_t k = 0; k < product->shape.depth; k++, b += size) {
        double a = a_column[k * size];

        if (product->instruction->sources[0].type == F32) {
            for (size_t column = 0; column < size; column++)
                sums[column] = fmaf((f32)a, (f32)b[column], (f32)sums[column]);
        } else {
            for (size_t column = 0; column < size; column++)
                sums[column] = fma(a, b[column], sums[column]);
        }
    }
}

HRR_ISA_INLINE uint32_t sum_bits(const struct product *product, double sum)
{
    switch (product->result) {
    case F32:
        return f32_to_bits((f32)flushed(product, (f32)sum, 0x1p-126));
    case F16:
        return f16_to_bits(to_odd(sum));
    case BF16:
        return bf16_to_bits(to_odd(sum));
    default:
        return (u32)(i64)(product->instruction->clamp ? BOUNDED(sum, INT32_MIN, INT32_MAX) : sum);
    }
}

HRR_ISA_INLINE void write_sums(const struct product *product, struct row_place place,
                               const double *sums, uint32_t *rows)
{
    unsigned width = hrr_isa_type_bits(product->result);

    for (unsigned column = 0; column < product->shape.size; column++) {
        unsigned lane = place.first_lane + column;

        if (width == 64)
            put_f64(rows + 2 * place.element * HRR_ISA_LANES, lane, sums[column]);
        else
            hrr_isa_set_element(rows, lane, place.element, width, sum_bits(product, sums[column]));
    }
}

/* `sharing` blocks use the A of one of them. */
HRR_ISA_WIDE static void multiply_blocks(const struct product *product, unsigned sharing,
                                         const double *a, const double *b, uint32_t *result)
{
    struct hrr_isa_shape shape = product->shape;
    size_t block_size = (size_t)shape.size * shape.depth;

    for (unsigned block = 0; block < shape.blocks; block++) {
        unsigned a_block =
            block / sharing * sharing + product->instruction->matrix.broadcast_block % sharing;

        for (unsigned row = 0; row < shape.size; row++) {
            struct row_place place =
                product->is_mfma ? mfma_row(product, block, row) : wmma_row(product, row);
            double sums[MAX_SIZE] = {0};

            read_addend(product, place, sums);
            /* With the commonest size as a constant, the sums stay in registers. */
            if (shape.size == 16)
                add_products(product, 16, &a[a_block * block_size + row], &b[block * block_size],
                             sums);
            else
                add_products(product, shape.size, &a[a_block * block_size + row],
                             &b[block * block_size], sums);
            write_sums(product, place, sums, result);
        }
    }
}

static void multiply(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_matrix_controls *controls = &instruction->matrix;
    struct product product = {wave,
                              instruction,
                              hrr_isa_shape(instruction->meaning),
                              .result = instruction->destination.type,
                              .is_mfma = wave->architecture->generation == 9,
                              .flushes = wave->architecture->flushes_products &&
                                         hrr_isa_type_is_half(instruction->sources[0].type)};
    unsigned sharing = broadcasts(&product) ? 1U << controls->broadcast_size : 1;
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    size_t result_size = instruction->destination.words * sizeof(uint32_t[HRR_ISA_LANES]);
    double factors[2][MAX_FACTOR_ELEMENTS];
    uint32_t result[MAX_SIZE * HRR_ISA_LANES];

    if (product.result == F64)
        product.negated = controls->lane_pattern;
    else if (product.result != I32)
        product.negated = instruction->packing.negate_low & 4U;
    if (sharing > product.shape.blocks || (product.result == F64 && product.negated &&
                                           !wave->architecture->negates_double_matrices)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (unsigned source = 0; source < 2; source++) {
        memset(factors[source], 0,
               sizeof(double) * product.shape.size * product.shape.depth * product.shape.blocks);
        read_factor(&product, source, factors[source]);
    }
    memcpy(result, destination, result_size);
    multiply_blocks(&product, sharing, factors[0], factors[1], result);
    memcpy(destination, result, result_size);
}

LANEWISE(join_scales, u32, u32, b << 8 | a)

/* Like the product that reads them, this ignores EXEC. */
static void keep_scales(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_outcome outcome;

    if (hrr_isa_evaluate(wave, instruction, &outcome))
        hrr_isa_merge_rows(wave, hrr_isa_row(wave, instruction->destination.index),
                           outcome.result.words, 1, wave->all_lanes);
}

/* clang-format off */
#define PRODUCT(name, result, a, b, shape) {name, {result, a, b, result}, multiply, MATRIX, shape}
#define SPARSE_PRODUCT(name, result, a, b, shape)                                                  \
    {name, {result, a, b, result}, multiply, MATRIX | SPARSE, shape}

const struct hrr_isa_meaning hrr_isa_matrix_meanings[] = {
    PRODUCT("v_mfma_f32_16x16x8_xf32", F32, XF32, XF32, SHAPE(16, 8, 1)),
    PRODUCT("v_mfma_f32_32x32x4_xf32", F32, XF32, XF32, SHAPE(32, 4, 1)),
    PRODUCT("v_mfma_f32_32x32x1_2b_f32", F32, F32, F32, SHAPE(32, 1, 2)),
    PRODUCT("v_mfma_f32_16x16x1_4b_f32", F32, F32, F32, SHAPE(16, 1, 4)),
    PRODUCT("v_mfma_f32_4x4x1_16b_f32", F32, F32, F32, SHAPE(4, 1, 16)),
    PRODUCT("v_mfma_f32_32x32x2_f32", F32, F32, F32, SHAPE(32, 2, 1)),
    PRODUCT("v_mfma_f32_16x16x4_f32", F32, F32, F32, SHAPE(16, 4, 1)),
    PRODUCT("v_mfma_f32_32x32x4_2b_f16", F32, F16, F16, SHAPE(32, 4, 2)),
    PRODUCT("v_mfma_f32_16x16x4_4b_f16", F32, F16, F16, SHAPE(16, 4, 4)),
    PRODUCT("v_mfma_f32_4x4x4_16b_f16", F32, F16, F16, SHAPE(4, 4, 16)),
    PRODUCT("v_mfma_f32_32x32x8_f16", F32, F16, F16, SHAPE(32, 8, 1)),
    PRODUCT("v_mfma_f32_16x16x16_f16", F32, F16, F16, SHAPE(16, 16, 1)),
    PRODUCT("v_mfma_i32_32x32x4_2b_i8", I32, I8, I8, SHAPE(32, 4, 2)),
    PRODUCT("v_mfma_i32_16x16x4_4b_i8", I32, I8, I8, SHAPE(16, 4, 4)),
    PRODUCT("v_mfma_i32_4x4x4_16b_i8", I32, I8, I8, SHAPE(4, 4, 16)),
    PRODUCT("v_mfma_i32_32x32x16_i8", I32, I8, I8, SHAPE(32, 16, 1)),
    PRODUCT("v_mfma_i32_16x16x32_i8", I32, I8, I8, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_32x32x4_2b_bf16", F32, BF16, BF16, SHAPE(32, 4, 2)),
    PRODUCT("v_mfma_f32_16x16x4_4b_bf16", F32, BF16, BF16, SHAPE(16, 4, 4)),
    PRODUCT("v_mfma_f32_4x4x4_16b_bf16", F32, BF16, BF16, SHAPE(4, 4, 16)),
    PRODUCT("v_mfma_f32_32x32x8_bf16", F32, BF16, BF16, SHAPE(32, 8, 1)),
    PRODUCT("v_mfma_f32_16x16x16_bf16", F32, BF16, BF16, SHAPE(16, 16, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x32_f16", F32, F16, F16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x16_f16", F32, F16, F16, SHAPE(32, 16, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x32_bf16", F32, BF16, BF16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x16_bf16", F32, BF16, BF16, SHAPE(32, 16, 1)),
    SPARSE_PRODUCT("v_smfmac_i32_16x16x64_i8", I32, I8, I8, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_smfmac_i32_32x32x32_i8", I32, I8, I8, SHAPE(32, 32, 1)),
    PRODUCT("v_mfma_f64_16x16x4_f64", F64, F64, F64, SHAPE(16, 4, 1)),
    PRODUCT("v_mfma_f64_4x4x4_4b_f64", F64, F64, F64, SHAPE(4, 4, 4)),
    PRODUCT("v_mfma_f32_16x16x32_bf8_bf8", F32, BF8, BF8, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_16x16x32_bf8_fp8", F32, BF8, FP8, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_16x16x32_fp8_bf8", F32, FP8, BF8, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_16x16x32_fp8_fp8", F32, FP8, FP8, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_32x32x16_bf8_bf8", F32, BF8, BF8, SHAPE(32, 16, 1)),
    PRODUCT("v_mfma_f32_32x32x16_bf8_fp8", F32, BF8, FP8, SHAPE(32, 16, 1)),
    PRODUCT("v_mfma_f32_32x32x16_fp8_bf8", F32, FP8, BF8, SHAPE(32, 16, 1)),
    PRODUCT("v_mfma_f32_32x32x16_fp8_fp8", F32, FP8, FP8, SHAPE(32, 16, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x64_bf8_bf8", F32, BF8, BF8, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x64_bf8_fp8", F32, BF8, FP8, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x64_fp8_bf8", F32, FP8, BF8, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_16x16x64_fp8_fp8", F32, FP8, FP8, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x32_bf8_bf8", F32, BF8, BF8, SHAPE(32, 32, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x32_bf8_fp8", F32, BF8, FP8, SHAPE(32, 32, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x32_fp8_bf8", F32, FP8, BF8, SHAPE(32, 32, 1)),
    SPARSE_PRODUCT("v_smfmac_f32_32x32x32_fp8_fp8", F32, FP8, FP8, SHAPE(32, 32, 1)),

    PRODUCT("v_mfma_i32_32x32x8i8", I32, I8, I8, SHAPE(32, 8, 1)),
    PRODUCT("v_mfma_i32_16x16x16i8", I32, I8, I8, SHAPE(16, 16, 1)),
    PRODUCT("v_mfma_f32_32x32x2bf16", F32, BF16, BF16, SHAPE(32, 2, 2)),
    PRODUCT("v_mfma_f32_16x16x2bf16", F32, BF16, BF16, SHAPE(16, 2, 4)),
    PRODUCT("v_mfma_f32_4x4x2bf16", F32, BF16, BF16, SHAPE(4, 2, 16)),
    PRODUCT("v_mfma_f32_32x32x4bf16", F32, BF16, BF16, SHAPE(32, 4, 1)),
    PRODUCT("v_mfma_f32_16x16x8bf16", F32, BF16, BF16, SHAPE(16, 8, 1)),

    PRODUCT("v_mfma_f32_16x16x32_bf16", F32, BF16, BF16, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_i32_16x16x64_i8", I32, I8, I8, SHAPE(16, 64, 1)),
    PRODUCT("v_mfma_f32_32x32x16_bf16", F32, BF16, BF16, SHAPE(32, 16, 1)),
    PRODUCT("v_mfma_i32_32x32x32_i8", I32, I8, I8, SHAPE(32, 32, 1)),
    PRODUCT("v_mfma_f32_16x16x32_f16", F32, F16, F16, SHAPE(16, 32, 1)),
    PRODUCT("v_mfma_f32_32x32x16_f16", F32, F16, F16, SHAPE(32, 16, 1)),

    PRODUCT("v_wmma_f32_16x16x16_f16", F32, F16, F16, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_f32_16x16x16_bf16", F32, BF16, BF16, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_f16_16x16x16_f16", F16, F16, F16, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_bf16_16x16x16_bf16", BF16, BF16, BF16, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_i32_16x16x16_iu8", I32, I8, I8, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_i32_16x16x16_iu4", I32, I4, I4, SHAPE(16, 16, 1)),

    PRODUCT("v_wmma_f32_16x16x16_fp8_fp8", F32, FP8, FP8, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_f32_16x16x16_fp8_bf8", F32, FP8, BF8, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_f32_16x16x16_bf8_fp8", F32, BF8, FP8, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_f32_16x16x16_bf8_bf8", F32, BF8, BF8, SHAPE(16, 16, 1)),
    PRODUCT("v_wmma_i32_16x16x32_iu4", I32, I4, I4, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_f16", F32, F16, F16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_bf16", F32, BF16, BF16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f16_16x16x32_f16", F16, F16, F16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_bf16_16x16x32_bf16", BF16, BF16, BF16, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_i32_16x16x32_iu8", I32, I8, I8, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_i32_16x16x32_iu4", I32, I4, I4, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_i32_16x16x64_iu4", I32, I4, I4, SHAPE(16, 64, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_fp8_fp8", F32, FP8, FP8, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_fp8_bf8", F32, FP8, BF8, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_bf8_fp8", F32, BF8, FP8, SHAPE(16, 32, 1)),
    SPARSE_PRODUCT("v_swmmac_f32_16x16x32_bf8_bf8", F32, BF8, BF8, SHAPE(16, 32, 1)),

    {"v_mfma_ld_scale_b32", {U32, U8, U8}, keep_scales, SCALES_NEXT, .lanes = join_scales},
    {"v_mfma_f32_16x16x128_f8f6f4", {F32, FP8, FP8, F32}, multiply, MATRIX | CHOOSES_FORMATS,
     SHAPE(16, 128, 1)},
    {"v_mfma_f32_32x32x64_f8f6f4", {F32, FP8, FP8, F32}, multiply, MATRIX | CHOOSES_FORMATS,
     SHAPE(32, 64, 1)},
    {0},
};
/* clang-format on */

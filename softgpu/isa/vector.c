#include "softgpu/isa/vector.h"

#include <emmintrin.h>

enum {
    ROUNDING_MODES = HRR_ISA_MODE_ROUND_32 | HRR_ISA_MODE_ROUND_16_64,
    SUBNORMAL_MODES = HRR_ISA_MODE_SUBNORMAL_IN_32 | HRR_ISA_MODE_SUBNORMAL_OUT_32 |
                      HRR_ISA_MODE_SUBNORMAL_IN_16_64 | HRR_ISA_MODE_SUBNORMAL_OUT_16_64,
    FLOAT_MODES = ROUNDING_MODES | SUBNORMAL_MODES | HRR_ISA_MODE_F16_SATURATES,
    HALF_WAVE = HRR_ISA_LANES / 2,
};

/* Opcodes that are common enough to have handlers of their own. */
enum {
    MOVE = VOP1 + 1,
    ADD_CARRY_OUT = VOP2 + 25,
    ADD_CARRY_IN_OUT = VOP2 + 28,
};

/* What a lane function reads for a source that its opcode lacks. */
static const struct hrr_isa_rows no_source;

#define EIGHT_BITS(first)                                                                          \
    1U << (first), 2U << (first), 4U << (first), 8U << (first), 16U << (first), 32U << (first),    \
        64U << (first), 128U << (first)

_Alignas(64) static const uint32_t lane_bits[HALF_WAVE] = {EIGHT_BITS(0), EIGHT_BITS(8),
                                                           EIGHT_BITS(16), EIGHT_BITS(24)};

/* Masks are taken in halves, so that their bits are as wide as the words that they go with. */
HRR_ISA_INLINE void expand_mask(uint32_t *row, uint64_t mask)
{
    for (uint32_t lane = 0; lane < HALF_WAVE; lane++) {
        row[lane] = ((uint32_t)mask & lane_bits[lane]) != 0;
        row[HALF_WAVE + lane] = ((uint32_t)(mask >> HALF_WAVE) & lane_bits[lane]) != 0;
    }
}

/* Compilers do not find the instruction that gathers bits. Each word here fits in a byte. */
HRR_ISA_INLINE uint64_t collect_mask(const uint32_t *row, uint32_t wanted)
{
    const __m128i *words = (const __m128i *)row;
    uint64_t unwanted = 0;

    for (unsigned lane = 0; lane < HRR_ISA_LANES; lane += 16, words += 4) {
        __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(words[0], words[1]),
                                        _mm_packs_epi32(words[2], words[3]));
        __m128i shared = _mm_and_si128(bytes, _mm_set1_epi8((char)wanted));

        unwanted |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(shared, _mm_setzero_si128()))
                    << lane;
    }
    return ~unwanted;
}

HRR_ISA_INLINE const uint32_t *source_rows(struct hrr_isa_wave *wave,
                                           const struct hrr_isa_operand *source,
                                           struct hrr_isa_rows *spare)
{
    uint64_t value;

    if (source->kind == HRR_ISA_VGPR)
        return hrr_isa_row(wave, source->index);
    if (source->kind == HRR_ISA_ABSENT)
        return no_source.words;
    value = hrr_isa_read_scalar(wave, source);
    if (source->type == MASK) {
        expand_mask(spare->words, value);
        return spare->words;
    }
    fill_row(spare->words, (uint32_t)value);
    if (source->words > 1)
        fill_row(spare->words + HRR_ISA_LANES, (uint32_t)(value >> 32));
    return spare->words;
}

HRR_ISA_INLINE void merge_rows(uint32_t *destination, const uint32_t *rows, unsigned words,
                               uint64_t lanes)
{
    _Alignas(64) uint32_t chosen[HRR_ISA_LANES];

    expand_mask(chosen, lanes);
    for (unsigned word = 0; word < words; word++) {
        FOR_EACH_LANE (lane)
            destination[lane] ^= (destination[lane] ^ rows[lane]) & -chosen[lane];
        destination += HRR_ISA_LANES;
        rows += HRR_ISA_LANES;
    }
}

/* Returns false if there is no result. The condition comes first, as the result may be a source. */
HRR_ISA_INLINE bool compute(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction,
                            const uint32_t *const sources[4], uint32_t *result, uint64_t lanes)
{
    const struct hrr_isa_opcode *opcode = instruction->opcode;

    if (opcode->condition) {
        _Alignas(64) uint32_t conditions[HRR_ISA_LANES];
        uint64_t mask;

        opcode->condition(conditions, sources);
        mask = collect_mask(conditions, opcode->variant) & lanes;
        hrr_isa_set_pair(wave, instruction->mask_destination.index, mask);
        if (opcode->flags & WRITES_EXEC)
            hrr_isa_set_pair(wave, HRR_ISA_EXEC, mask);
    }
    if (!opcode->lanes)
        return false;
    if (instruction->clamp && opcode->saturating)
        opcode->saturating(result, sources);
    else
        opcode->lanes(result, sources);
    return true;
}

/* Without modifiers, and in modes that leave its meaning alone. */
HRR_ISA_INLINE void run_plain(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, unsigned source_count)
{
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);
    uint64_t lanes = hrr_isa_exec(wave);
    const uint32_t *sources[4] = {no_source.words, no_source.words, no_source.words,
                                  no_source.words};
    struct hrr_isa_rows spares[4];
    struct hrr_isa_rows result;

#pragma GCC unroll 4
    for (unsigned i = 0; i < source_count; i++)
        sources[i] = source_rows(wave, &instruction->sources[i], &spares[i]);
    if (lanes == HRR_ISA_ALL_LANES)
        compute(wave, instruction, sources, destination, lanes);
    else if (compute(wave, instruction, sources, result.words, lanes))
        merge_rows(destination, result.words, instruction->destination.words, lanes);
}

HRR_ISA_WIDE static void merge_wide(uint32_t *destination, const uint32_t *rows, unsigned words,
                                    uint64_t lanes)
{
    merge_rows(destination, rows, words, lanes);
}

void hrr_isa_merge_rows(uint32_t *destination, const uint32_t *rows, unsigned words, uint64_t lanes)
{
    merge_wide(destination, rows, words, lanes);
}

const uint32_t *hrr_isa_source_rows(struct hrr_isa_wave *wave, const struct hrr_isa_operand *source,
                                    struct hrr_isa_rows *spare)
{
    return source_rows(wave, source, spare);
}

/* In the order of MODE's values: to nearest, up, down and toward zero. */
static unsigned host_rounding(const struct hrr_isa_wave *wave, enum hrr_isa_type result)
{
    static const unsigned modes[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN,
                                     _MM_ROUND_TOWARD_ZERO};

    if (!hrr_isa_type_is_float(result))
        return _MM_ROUND_NEAREST;
    return modes[result == F32 ? hrr_isa_bits(wave->mode, 1, 0) : hrr_isa_bits(wave->mode, 3, 2)];
}

HRR_ISA_WIDE static void run_modified(struct hrr_isa_wave *wave,
                                      const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *destination = &instruction->destination;
    unsigned rounding = host_rounding(wave, destination->type);
    uint64_t lanes = hrr_isa_exec(wave);
    struct hrr_isa_rows copies[4];
    struct hrr_isa_rows result;
    const uint32_t *sources[4];
    bool has_result;

    if (destination->type == F16 &&
        (rounding != _MM_ROUND_NEAREST || wave->mode & HRR_ISA_MODE_F16_SATURATES)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    for (unsigned i = 0; i < 4; i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        sources[i] = source_rows(wave, source, &copies[i]);
        if (source->kind == HRR_ISA_ABSENT)
            continue;
        if (i == 0 && instruction->dpp.enabled)
            lanes = hrr_isa_dpp_permute(wave, instruction, copies[i].words);
        else if (source->kind == HRR_ISA_VGPR)
            memcpy(copies[i].words, sources[i], source->words * sizeof(uint32_t[HRR_ISA_LANES]));
        hrr_isa_modify_source(wave, instruction, source, copies[i].words);
        sources[i] = copies[i].words;
    }

    if (rounding != _MM_ROUND_NEAREST)
        _MM_SET_ROUNDING_MODE(rounding);
    has_result = compute(wave, instruction, sources, result.words, lanes);
    if (rounding != _MM_ROUND_NEAREST)
        _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);

    if (has_result) {
        hrr_isa_modify_result(wave, instruction, result.words);
        merge_rows(hrr_isa_row(wave, destination->index), result.words, destination->words, lanes);
    }
}

/* After s_set_gpr_idx_on, M0 says which operands move and by how many registers. */
static void run_indexed(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_instruction moved = *instruction;
    struct hrr_isa_operand *operands[] = {&moved.sources[0], &moved.sources[1], &moved.sources[2],
                                          &moved.destination};
    uint32_t m0 = wave->sgprs[HRR_ISA_M0];

    for (unsigned i = 0; i < 4; i++) {
        struct hrr_isa_operand *operand = operands[i];
        uint32_t index = operand->index + hrr_isa_bits(m0, 7, 0);

        if (operand->kind != HRR_ISA_VGPR || !hrr_isa_bit(m0, 12 + i))
            continue;
        if (index % HRR_ISA_FIRST_ACCUMULATOR < operand->index % HRR_ISA_FIRST_ACCUMULATOR ||
            index + operand->words > HRR_ISA_VGPRS) {
            hrr_isa_refuse(wave, instruction);
            return;
        }
        operand->index = (uint16_t)index;
    }
    run_modified(wave, &moved);
}

HRR_ISA_INLINE bool is_plain_now(const struct hrr_isa_wave *wave,
                                 const struct hrr_isa_instruction *instruction)
{
    if ((wave->mode & (FLOAT_MODES | HRR_ISA_MODE_INDEXING)) == SUBNORMAL_MODES)
        return true;
    return !(wave->mode & HRR_ISA_MODE_INDEXING) &&
           !hrr_isa_type_is_float(instruction->destination.type) &&
           !hrr_isa_type_is_float(instruction->sources[0].type);
}

/* Nearly every instruction comes to one of these two. */
HRR_ISA_WIDE static void run_short(struct hrr_isa_wave *wave,
                                   const struct hrr_isa_instruction *instruction)
{
    if (is_plain_now(wave, instruction))
        run_plain(wave, instruction, 2);
    else
        hrr_isa_run_vector(wave, instruction);
}

HRR_ISA_WIDE static void run_long(struct hrr_isa_wave *wave,
                                  const struct hrr_isa_instruction *instruction)
{
    if (is_plain_now(wave, instruction))
        run_plain(wave, instruction, 3);
    else
        hrr_isa_run_vector(wave, instruction);
}

void hrr_isa_run_vector(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    if (wave->mode & HRR_ISA_MODE_INDEXING)
        run_indexed(wave, instruction);
    else
        run_modified(wave, instruction);
}

/* Returns the carries out of half a wave. */
HRR_ISA_INLINE uint32_t add_half(uint32_t *sums, const uint32_t *a, const uint32_t *b,
                                 uint32_t carries_in)
{
    uint32_t carries = 0;

    INDEPENDENT_LANES
    for (size_t lane = 0; lane < HALF_WAVE; lane++) {
        uint32_t sum = a[lane] + b[lane] + ((carries_in & lane_bits[lane]) != 0);

        carries |= (u32)((i32)((a[lane] & b[lane]) | ((a[lane] | b[lane]) & ~sum)) >> 31) &
                   lane_bits[lane];
        sums[lane] = sum;
    }
    return carries;
}

/* A 64-bit address takes two of these, so they get the sum and the carries in one pass. */
HRR_ISA_WIDE static void run_add_with_carry(struct hrr_isa_wave *wave,
                                            const struct hrr_isa_instruction *instruction)
{
    uint32_t *sums = hrr_isa_row(wave, instruction->destination.index);
    uint64_t in = hrr_isa_read_scalar(wave, &instruction->sources[2]);
    struct hrr_isa_rows spares[2];
    const uint32_t *a;
    const uint32_t *b;
    uint64_t low;
    uint64_t high;

    if (hrr_isa_exec(wave) != HRR_ISA_ALL_LANES || wave->mode & HRR_ISA_MODE_INDEXING) {
        run_long(wave, instruction);
        return;
    }
    a = source_rows(wave, &instruction->sources[0], &spares[0]);
    b = source_rows(wave, &instruction->sources[1], &spares[1]);
    if (in == 0) {
        low = add_half(sums, a, b, 0);
        high = add_half(sums + HALF_WAVE, a + HALF_WAVE, b + HALF_WAVE, 0);
    } else {
        low = add_half(sums, a, b, (uint32_t)in);
        high =
            add_half(sums + HALF_WAVE, a + HALF_WAVE, b + HALF_WAVE, (uint32_t)(in >> HALF_WAVE));
    }
    hrr_isa_set_pair(wave, instruction->mask_destination.index, high << HALF_WAVE | low);
}

HRR_ISA_WIDE static void run_broadcast(struct hrr_isa_wave *wave,
                                       const struct hrr_isa_instruction *instruction)
{
    if (hrr_isa_exec(wave) != HRR_ISA_ALL_LANES || wave->mode & HRR_ISA_MODE_INDEXING)
        run_short(wave, instruction);
    else
        fill_row(hrr_isa_row(wave, instruction->destination.index),
                 (uint32_t)hrr_isa_read_scalar(wave, &instruction->sources[0]));
}

hrr_isa_handler *hrr_isa_vector_handler(const struct hrr_isa_instruction *instruction)
{
    if (!instruction->is_plain || instruction->sources[3].kind != HRR_ISA_ABSENT)
        return hrr_isa_run_vector;
    if (instruction->opcode->code == ADD_CARRY_OUT || instruction->opcode->code == ADD_CARRY_IN_OUT)
        return run_add_with_carry;
    if (instruction->opcode->code == MOVE && instruction->sources[0].kind != HRR_ISA_VGPR)
        return run_broadcast;
    return instruction->sources[2].kind == HRR_ISA_ABSENT ? run_short : run_long;
}

/*
 * Vector instructions without modifiers, which are nearly all. Where their rows are is worked out
 * once, so that most come to a few tests and a jump to the lane function.
 */
#include "softgpu/isa/vector.h"

/* What a handler can spread. */
enum scalars {
    NO_SCALARS,
    FIRST_WORD, /* which is all that the short encodings allow */
    ANY_WORDS,
    ANY_SCALARS,
};

HRR_ISA_INLINE uint32_t *rows_at(struct hrr_isa_wave *wave, uint32_t place)
{
    return (uint32_t *)((char *)wave + place);
}

HRR_ISA_INLINE void spread_word(struct hrr_isa_wave *wave,
                                const struct hrr_isa_instruction *instruction, unsigned source)
{
    fill_row(wave, wave->spread[source].words,
             hrr_isa_read_word(wave, &instruction->sources[source]));
}

HRR_ISA_INLINE void find_sources(struct hrr_isa_wave *wave,
                                 const struct hrr_isa_instruction *instruction,
                                 enum scalars scalars, const uint32_t *sources[4])
{
    uint32_t left = scalars >= ANY_WORDS ? instruction->places.scalars : scalars == FIRST_WORD;

    for (; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctz(left);

        if (scalars == ANY_SCALARS)
            hrr_isa_spread(wave, &instruction->sources[i], &wave->spread[i]);
        else
            spread_word(wave, instruction, i);
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        sources[i] = rows_at(wave, instruction->places.sources[i]);
}

/* For any EXEC, and with the condition, which comes first as the result may replace a source. */
HRR_ISA_WIDE static void run_masked(struct hrr_isa_wave *wave,
                                    const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    uint32_t *destination = rows_at(wave, instruction->places.destination);
    uint64_t lanes = hrr_isa_exec(wave);
    const uint32_t *sources[4];
    struct hrr_isa_rows result;

    if (!hrr_isa_is_plain_now(wave, instruction)) {
        hrr_isa_run_vector(wave, instruction);
        return;
    }
    find_sources(wave, instruction, ANY_SCALARS, sources);
    if (meaning->condition && instruction->mask_destination.index != HRR_ISA_NULL)
        hrr_isa_write_conditions(wave, instruction,
                                 hrr_isa_test_condition(wave, meaning, sources) & lanes);
    if (!meaning->lanes)
        return;
    if (lanes == wave->all_lanes) {
        hrr_isa_compute(meaning->lanes, wave, destination, sources);
    } else {
        hrr_isa_compute(meaning->lanes, wave, result.words, sources);
        hrr_isa_merge_rows(wave, destination, result.words, instruction->destination.words, lanes);
    }
}

HRR_ISA_INLINE bool is_whole_and_plain(const struct hrr_isa_wave *wave,
                                       const struct hrr_isa_instruction *instruction)
{
    return __builtin_expect(hrr_isa_exec(wave) == wave->all_lanes, true) &&
           hrr_isa_is_plain_now(wave, instruction);
}

HRR_ISA_INLINE void run_whole(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, enum scalars scalars)
{
    const uint32_t *sources[4];

    if (!is_whole_and_plain(wave, instruction)) {
        run_masked(wave, instruction);
        return;
    }
    find_sources(wave, instruction, scalars, sources);
    hrr_isa_compute(instruction->meaning->lanes, wave,
                    rows_at(wave, instruction->places.destination), sources);
}

static void run_on_vectors(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    run_whole(wave, instruction, NO_SCALARS);
}

HRR_ISA_WIDE static void run_on_first_word(struct hrr_isa_wave *wave,
                                           const struct hrr_isa_instruction *instruction)
{
    run_whole(wave, instruction, FIRST_WORD);
}

HRR_ISA_WIDE static void run_on_words(struct hrr_isa_wave *wave,
                                      const struct hrr_isa_instruction *instruction)
{
    run_whole(wave, instruction, ANY_WORDS);
}

HRR_ISA_WIDE static void run_on_scalars(struct hrr_isa_wave *wave,
                                        const struct hrr_isa_instruction *instruction)
{
    run_whole(wave, instruction, ANY_SCALARS);
}

/*
 * A 64-bit address takes two of these, so they get the sum and the carries in one pass. Few
 * addresses cross a multiple of 4 GiB, so there is seldom a carry in.
 */
HRR_ISA_WIDE static void run_add_with_carry(struct hrr_isa_wave *wave,
                                            const struct hrr_isa_instruction *instruction)
{
    uint32_t *sums = rows_at(wave, instruction->places.destination);
    const uint32_t *sources[4];
    uint64_t carries = 0;

    if (!is_whole_and_plain(wave, instruction) ||
        hrr_isa_read_scalar(wave, &instruction->sources[2])) {
        run_masked(wave, instruction);
        return;
    }
    if (hrr_isa_bit(instruction->places.scalars, 0))
        spread_word(wave, instruction, 0);
    if (hrr_isa_bit(instruction->places.scalars, 1))
        spread_word(wave, instruction, 1);
    find_sources(wave, instruction, NO_SCALARS, sources);
    FOR_EACH_HALF (first, wave->size) {
        uint32_t half = 0;

        INDEPENDENT_LANES
        for (size_t i = 0; i < HRR_ISA_SHORT_WAVE; i++) {
            uint32_t a = sources[0][first + i];
            uint32_t sum = a + sources[1][first + i];

            half |= -(uint32_t)(sum < a) & lane_bits[i];
            sums[first + i] = sum;
        }
        carries |= (uint64_t)half << first;
    }
    hrr_isa_write_scalar(wave, &instruction->mask_destination, carries);
}

HRR_ISA_WIDE static void run_broadcast(struct hrr_isa_wave *wave,
                                       const struct hrr_isa_instruction *instruction)
{
    if (is_whole_and_plain(wave, instruction))
        fill_row(wave, rows_at(wave, instruction->places.destination),
                 hrr_isa_read_word(wave, &instruction->sources[0]));
    else
        run_masked(wave, instruction);
}

static uint32_t place_of_register(const struct hrr_isa_operand *operand)
{
    return offsetof(struct hrr_isa_wave, vgprs) + operand->index * sizeof(uint32_t[HRR_ISA_LANES]);
}

static struct hrr_isa_places find_places(const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_places places = {.destination = place_of_register(&instruction->destination)};

    for (unsigned i = 0; i < 4; i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        if (source->kind == HRR_ISA_VGPR) {
            places.sources[i] = place_of_register(source);
        } else if (source->kind == HRR_ISA_ABSENT) {
            places.sources[i] = offsetof(struct hrr_isa_wave, zeros);
        } else {
            places.sources[i] =
                (uint32_t)(offsetof(struct hrr_isa_wave, spread) + i * sizeof(struct hrr_isa_rows));
            places.scalars |= 1U << i;
        }
    }
    return places;
}

static bool is_word_or_vector(const struct hrr_isa_operand *source)
{
    return source->kind == HRR_ISA_VGPR || source->kind == HRR_ISA_ABSENT ||
           (source->kind != HRR_ISA_STATUS_BIT && source->type != MASK && source->words == 1);
}

static enum scalars scalars_of(const struct hrr_isa_instruction *instruction)
{
    for (unsigned i = 0; i < 4; i++) {
        if (!is_word_or_vector(&instruction->sources[i]))
            return ANY_SCALARS;
    }
    if (instruction->places.scalars > 1)
        return ANY_WORDS;
    return instruction->places.scalars ? FIRST_WORD : NO_SCALARS;
}

hrr_isa_handler *hrr_isa_prepare(struct hrr_isa_instruction *instruction)
{
    static hrr_isa_handler *const handlers[] = {run_on_vectors, run_on_first_word, run_on_words,
                                                run_on_scalars};
    const struct hrr_isa_meaning *meaning = instruction->meaning;

    if (meaning->run != hrr_isa_run_vector || !instruction->is_plain)
        return meaning->run;
    instruction->places = find_places(instruction);
    if (meaning->flags & CARRIES && is_word_or_vector(&instruction->sources[0]) &&
        is_word_or_vector(&instruction->sources[1]))
        return run_add_with_carry;
    if (!meaning->lanes ||
        (meaning->condition && instruction->mask_destination.index != HRR_ISA_NULL))
        return run_masked;
    if (meaning->flags & COPIES && scalars_of(instruction) == FIRST_WORD)
        return run_broadcast;
    return handlers[scalars_of(instruction)];
}

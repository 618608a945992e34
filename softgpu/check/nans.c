#include "softgpu/check/nans.h"

#include "common/array.h"
#include "common/map.h"

#include <stdlib.h>

/* A wave remembers where so many of its latest loads read. */
#define RECENT_LOADS 128
#define MOST_RESULT_WORDS 32

/* What compilers use for NAN: a float, and the high word of a double. */
#define QUIET_NAN 0x7fc00000U
#define QUIET_DOUBLE_NAN 0x7ff80000U

struct load {
    struct hrr_gpu_transfer transfer;
    struct hrr_gpu_span spans[HRR_ISA_LANES];
};

/* Where a register's value came from. A move hands it on, and so does a sum with an infinity. */
struct provenance {
    const char *instruction; /* NULL if nothing has written it */
    uint32_t code_offset;
    uint32_t load; /* which of the wave's, counting from 1, or 0 */
    uint32_t word; /* of that load */
};

struct register_state {
    struct provenance provenance;
    uint64_t nan_lanes;
    const struct hrr_gpu_finding *maker; /* of those NaNs */
};

struct wave_state {
    struct register_state registers[HRR_REGISTERS];
    uint32_t load_count;
    struct load loads[RECENT_LOADS];
};

struct hrr_nans {
    struct wave_state *waves[HRR_ISA_MAX_WAVES];
    struct hrr_map makers; /* the latest finding of each instruction that has made a NaN */
    /* The latest NaN to be stored in LDS or scratch, which is known again by its bits. */
    const struct hrr_gpu_finding *local_maker;
    uint32_t local_bits;

    /* About the running instruction. */
    uint64_t lanes;
    uint32_t earlier_loads;
    uint32_t overwritten[MOST_RESULT_WORDS * HRR_ISA_LANES]; /* its destination, if also a source */
};

bool hrr_nans_start(struct hrr_checked_group *group)
{
    const struct hrr_isa_workgroup *workgroup = group->workgroup;
    struct hrr_nans *nans = group->nans ? group->nans : calloc(1, sizeof *nans);

    group->nans = nans;
    for (uint32_t i = 0; nans && i < workgroup->wave_count; i++) {
        if (!nans->waves[i] && !(nans->waves[i] = calloc(1, sizeof *nans->waves[i])))
            return false;

        struct register_state *registers = nans->waves[i]->registers;
        memset(registers, 0, workgroup->vgpr_count * sizeof *registers);
        memset(registers + HRR_ISA_FIRST_ACCUMULATOR, 0,
               workgroup->accumulator_count * sizeof *registers);
        memset(registers + HRR_ISA_VGPRS, 0, HRR_ISA_SGPRS * sizeof *registers);
        nans->local_maker = NULL;
    }
    return nans != NULL;
}

void hrr_nans_free(struct hrr_nans *nans)
{
    if (!nans)
        return;
    for (size_t i = 0; i < HRR_ISA_MAX_WAVES; i++)
        free(nans->waves[i]);
    hrr_map_free_objects(&nans->makers);
    free(nans);
}

/* The type of an operand's numbers, or NONE if they are not floating-point ones. */
static enum hrr_isa_type element_of(const struct hrr_isa_instruction *instruction,
                                    const struct hrr_isa_operand *operand)
{
    size_t place =
        operand == &instruction->destination ? 0 : (size_t)(operand - instruction->sources) + 1;
    bool is_matrix = instruction->meaning->flags & MATRIX;

    if (place >= HRR_COUNT(instruction->meaning->types))
        return NONE;
    switch (is_matrix         ? instruction->meaning->types[place]
            : operand->widens ? F16
                              : operand->type) {
    case F16:
    case F16X2:
        return F16;
    case BF16:
    case BF16X2:
        return BF16;
    case F32:
    case F32X2:
    case XF32:
        return F32;
    case F64:
        return F64;
    default:
        return NONE;
    }
}

/* The bits of a word that are all set in a number that is not finite. For a double, its high word.
 */
static uint32_t exponent_of(enum hrr_isa_type element)
{
    return element == F16    ? 0x7c00
           : element == BF16 ? 0x7f80
           : element == F32  ? 0x7f800000
                             : 0x7ff00000;
}

/* Moves and shifts have no type, so this takes a NaN of any, in either half. */
static bool looks_like_nan(uint32_t word)
{
    return (word & 0x7fff0000) > 0x7c000000 || (word & 0x7fff) > 0x7c00;
}

static bool overlaps(const struct hrr_isa_operand *result, const struct hrr_isa_operand *source)
{
    return result->kind == source->kind && source->index < result->index + result->words &&
           result->index < source->index + source->words;
}

void hrr_nans_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    const struct hrr_isa_operand *result = &instruction->destination;
    struct hrr_nans *nans = group->nans;
    bool is_source = false;

    nans->lanes = hrr_isa_exec(wave);
    nans->earlier_loads = nans->waves[wave->index]->load_count;
    for (size_t i = 0; i < HRR_GPU_OPERANDS; i++)
        is_source |= overlaps(result, &instruction->sources[i]);
    if (is_source && result->kind == HRR_ISA_VGPR)
        memcpy(nans->overwritten, &wave->vgprs[(size_t)result->index * HRR_ISA_LANES],
               (size_t)result->words * HRR_ISA_LANES * sizeof(uint32_t));
}

static uint32_t word_of(const struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                        const struct hrr_isa_operand *operand, unsigned word, unsigned lane)
{
    const struct hrr_isa_operand *result = &group->instruction->destination;
    unsigned in_result = operand->index + word - result->index;

    if (!hrr_register_count(operand))
        return (uint32_t)(operand->value >> (word % 2 * 32));
    if (operand != result && operand->kind == HRR_ISA_VGPR && result->kind == HRR_ISA_VGPR &&
        in_result < result->words)
        return group->nans->overwritten[in_result * HRR_ISA_LANES + lane];
    return hrr_register_value(wave, hrr_register_of(operand, word), lane);
}

struct number {
    double value;
    unsigned lane;
    unsigned word;
    unsigned shift;
};

/* Of an operand's numbers in one lane: the first NaN, else an infinity, else the first. */
static struct number find_worst(const struct hrr_checked_group *group,
                                const struct hrr_isa_wave *wave,
                                const struct hrr_isa_operand *operand, unsigned lane)
{
    enum hrr_isa_type element = element_of(group->instruction, operand);
    bool is_one_half = hrr_isa_type_is_half(operand->type) || operand->widens;
    unsigned bits = hrr_isa_type_bits(element);
    unsigned first = is_one_half ? operand->field_shift : 0;
    struct number worst = {.lane = lane};

    for (unsigned bit = first; bit < (is_one_half ? first + 16 : 32U * GREATER(operand->words, 1));
         bit += bits) {
        uint32_t word = word_of(group, wave, operand, bit / 32, lane) >> bit % 32;
        double value = element == F16    ? f16_from_bits(word)
                       : element == BF16 ? f32_from_bits(word << 16)
                                         : f32_from_bits(word);

        if (element == F64)
            value = f64_from_bits(
                (uint64_t)word_of(group, wave, operand, bit / 32 + 1, lane) << 32 | word);
        if (bit == first || (!isfinite(value) && !isnan(worst.value)))
            worst = (struct number){value, lane, bit / 32, bit % 32};
    }
    return worst;
}

/* A matrix instruction's result in one lane comes from its sources in others. */
static struct number find_worst_source(const struct hrr_checked_group *group,
                                       const struct hrr_isa_wave *wave,
                                       const struct hrr_isa_operand *source, unsigned lane)
{
    struct number worst = find_worst(group, wave, source, lane);

    for (unsigned other = 0; (group->instruction->meaning->flags & MATRIX) && other < wave->size &&
                             isfinite(worst.value);
         other++)
        worst = find_worst(group, wave, source, other);
    return worst;
}

static struct hrr_item_access find_origin(const struct hrr_checked_group *group,
                                          const struct wave_state *state,
                                          struct provenance provenance, struct number number)
{
    const struct load *load = &state->loads[provenance.load % RECENT_LOADS];
    struct hrr_item_access origin = hrr_group_at(group, number.lane);

    origin.site.instruction = provenance.instruction;
    origin.site.code_offset = provenance.code_offset;
    if (!provenance.load || state->load_count - provenance.load >= RECENT_LOADS)
        return origin;
    for (size_t i = 0; i < load->transfer.span_count; i++) {
        const struct hrr_gpu_span *span = &load->spans[i];
        uint32_t size = load->transfer.size;
        uint64_t offset =
            load->transfer.is_scalar ? 0 : (uint64_t)(number.lane - span->lane) * size;

        if (offset < span->size) {
            origin.space = span->space;
            origin.address =
                span->address + offset + (size >= 4 ? 4 * provenance.word + number.shift / 8 : 0);
            origin.size = LESSER(size, 4);
        }
    }
    return origin;
}

/* The first source of the last step of a division is a guess, which may be a NaN and not matter. */
static size_t first_source_of(const struct hrr_isa_instruction *instruction)
{
    return strncmp(instruction->name, "v_div_fixup", strlen("v_div_fixup")) == 0;
}

static const struct hrr_gpu_finding *note_maker(struct hrr_checked_group *group,
                                                const struct hrr_isa_wave *wave, unsigned lane)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    const struct wave_state *state = group->nans->waves[wave->index];
    struct hrr_gpu_finding *finding =
        hrr_map_object(&group->nans->makers, group->site.code_offset, sizeof *finding);

    if (!finding) {
        hrr_group_fail_memory(group);
        return NULL;
    }
    *finding = (struct hrr_gpu_finding){HRR_FOUND_NAN, .at = hrr_group_at(group, lane)};
    for (size_t i = first_source_of(instruction); i < HRR_GPU_OPERANDS; i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        if (source->kind == HRR_ISA_ABSENT || element_of(instruction, source) == NONE)
            continue;

        struct number number = find_worst_source(group, wave, source, lane);
        struct hrr_gpu_operand *operand = &finding->operands[finding->operand_count++];
        operand->value = number.value;
        if (hrr_register_count(source))
            operand->origin = find_origin(
                group, state, state->registers[hrr_register_of(source, number.word)].provenance,
                number);
    }
    return finding;
}

/* The NaNs that the sources bring, in the lanes of the result that they can reach. */
static struct register_state find_inherited(const struct hrr_checked_group *group,
                                            const struct wave_state *state)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    struct register_state inherited = {.maker = NULL};

    for (size_t i = 0; i < HRR_GPU_OPERANDS; i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        for (unsigned word = 0; word < hrr_register_count(source); word++) {
            const struct register_state *from = &state->registers[hrr_register_of(source, word)];

            if (!from->nan_lanes || i < first_source_of(instruction))
                continue;
            bool crosses_lanes = instruction->dpp.enabled || instruction->encoding == DS ||
                                 (instruction->meaning->flags & MATRIX) ||
                                 strstr(instruction->name, "lane");
            inherited.nan_lanes |= crosses_lanes ? UINT64_MAX : from->nan_lanes;
            if (!inherited.maker || (from->nan_lanes & group->nans->lanes))
                inherited.maker = from->maker;
        }
    }
    return inherited;
}

HRR_ISA_WIDE static bool is_all_finite(const struct hrr_isa_wave *wave,
                                       const struct hrr_isa_operand *result, uint32_t exponent)
{
    uint32_t high = exponent <= UINT16_MAX ? exponent << 16 : exponent;
    uint32_t found = 0;

    if (result->kind != HRR_ISA_VGPR)
        return false;
    for (size_t word = 0; word < result->words; word++) {
        const uint32_t *row = &wave->vgprs[(result->index + word) * HRR_ISA_LANES];

        FOR_EACH_LANE(lane, wave->size)
        found |= (uint32_t)((row[lane] & exponent) == exponent) | ((row[lane] & high) == high);
    }
    return !found;
}

/* Sets the NaNs of a floating-point result, and hands on the provenance of an infinity. */
static void follow_arithmetic(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                              struct register_state inherited, struct register_state *result)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    const struct wave_state *state = group->nans->waves[wave->index];
    uint64_t infinite = 0;

    for (uint64_t left = group->nans->lanes; left; left &= left - 1) {
        double value =
            find_worst(group, wave, &instruction->destination, hrr_isa_first_lane(left)).value;

        result->nan_lanes |= isnan(value) ? left & -left : 0;
        infinite |= isinf(value) ? left & -left : 0;
    }
    if (result->nan_lanes & inherited.nan_lanes)
        result->maker = inherited.maker;
    else if (result->nan_lanes)
        result->maker = note_maker(group, wave, hrr_isa_first_lane(result->nan_lanes));
    for (size_t i = 0; infinite && i < HRR_GPU_OPERANDS; i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        if (!hrr_register_count(source) || element_of(instruction, source) == NONE)
            continue;
        struct number number = find_worst(group, wave, source, hrr_isa_first_lane(infinite));
        if (isinf(number.value))
            result->provenance = state->registers[hrr_register_of(source, number.word)].provenance;
    }
}

static uint64_t find_lanes_like_nan(const struct hrr_isa_wave *wave, unsigned number,
                                    uint64_t lanes)
{
    uint64_t found = 0;

    for (; lanes; lanes &= lanes - 1) {
        if (looks_like_nan(hrr_register_value(wave, number, hrr_isa_first_lane(lanes))))
            found |= lanes & -lanes;
    }
    return found;
}

static void follow_load(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                        unsigned word, struct register_state *result)
{
    const struct hrr_nans *nans = group->nans;
    const struct wave_state *state = nans->waves[wave->index];
    const struct load *first = &state->loads[(nans->earlier_loads + 1) % RECENT_LOADS];
    unsigned words_each = (first->transfer.size + 3) / 4;

    result->provenance.load =
        LESSER(nans->earlier_loads + 1 + word / words_each, state->load_count);
    result->provenance.word = word % words_each;
    if (!nans->local_maker || first->spans->space == HRR_SPACE_GLOBAL)
        return;
    result->maker = nans->local_maker;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint32_t value =
            hrr_register_value(wave, hrr_register_of(&group->instruction->destination, word), lane);

        if (value == nans->local_bits || value >> 16 == nans->local_bits ||
            (value & 0xffff) == nans->local_bits)
            result->nan_lanes |= nans->lanes & UINT64_C(1) << lane;
    }
}

static bool has_nan_constant(const struct hrr_isa_instruction *instruction)
{
    const struct hrr_isa_operand *source = instruction->sources;

    return source->kind == HRR_ISA_CONSTANT &&
           (source->value == QUIET_NAN || source->value == QUIET_DOUBLE_NAN) &&
           (strstr(instruction->name, "mov") || strstr(instruction->name, "cndmask"));
}

void hrr_nans_after(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    const struct hrr_isa_operand *destination = &instruction->destination;
    const struct hrr_isa_operand *source = instruction->sources;
    struct hrr_nans *nans = group->nans;
    struct wave_state *state = nans->waves[wave->index];

    if (!hrr_register_count(destination))
        return;

    enum hrr_isa_type element = element_of(instruction, destination);
    bool is_load = state->load_count != nans->earlier_loads;
    uint64_t written = destination->kind == HRR_ISA_SGPR ? wave->all_lanes : nans->lanes;
    struct register_state inherited = find_inherited(group, state);
    struct register_state result = {
        {instruction->name, (uint32_t)group->site.code_offset, 0, 0}, 0, NULL};

    if (has_nan_constant(instruction))
        inherited = (struct register_state){
            .nan_lanes = written, .maker = note_maker(group, wave, hrr_isa_first_lane(written))};
    /* Moves and conversions have one source. */
    if (hrr_register_count(source) == 1 && source[1].kind == HRR_ISA_ABSENT && !is_load &&
        (element == NONE || element != element_of(instruction, source)))
        result.provenance = state->registers[hrr_register_of(source, 0)].provenance;
    if (element != NONE && !is_load && !is_all_finite(wave, destination, exponent_of(element)))
        follow_arithmetic(group, wave, inherited, &result);
    for (unsigned word = 0; word < destination->words; word++) {
        unsigned number = hrr_register_of(destination, word);
        struct register_state *to = &state->registers[number];
        struct register_state own = result;

        if (is_load) {
            follow_load(group, wave, word, &own);
        } else if (element == NONE && inherited.maker) {
            own.nan_lanes = find_lanes_like_nan(wave, number, inherited.nan_lanes & written);
            own.maker = inherited.maker;
        }
        if (!own.maker || !own.nan_lanes)
            own = (struct register_state){own.provenance, 0, to->maker};
        own.nan_lanes |= to->nan_lanes & ~written;
        *to = own;
    }
}

static void follow_store(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                         const struct hrr_gpu_transfer *transfer, unsigned number)
{
    const struct register_state *from = &group->nans->waves[wave->index]->registers[number];

    for (size_t i = 0; from->nan_lanes && i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];

        for (unsigned lane = span->lane; lane < span->lane + span->size / transfer->size; lane++) {
            uint32_t bits = transfer->size == 2 ? *hrr_gpu_word(transfer, lane, 0) & 0xffff
                                                : hrr_register_value(wave, number, lane);

            if (!hrr_isa_bit(from->nan_lanes, lane) || !looks_like_nan(bits))
                continue;
            if (span->space != HRR_SPACE_GLOBAL) {
                group->nans->local_maker = from->maker;
                group->nans->local_bits = bits;
                return;
            }

            struct hrr_gpu_finding finding = *from->maker;
            finding.other = hrr_item_access_at(
                transfer, span, span->address + (uint64_t)(lane - span->lane) * transfer->size);
            hrr_group_report(group, &finding);
            return;
        }
    }
}

void hrr_nans_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                       const struct hrr_gpu_transfer *transfer)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    struct wave_state *state = group->nans->waves[wave->index];

    if (transfer->kind == HRR_GPU_READ) {
        struct load *load = &state->loads[++state->load_count % RECENT_LOADS];

        load->transfer = *transfer;
        memcpy(load->spans, transfer->spans, transfer->span_count * sizeof *transfer->spans);
        return;
    }
    for (size_t i = HRR_ISA_DATA; i <= (instruction->encoding == DS ? HRR_ISA_BASE : HRR_ISA_DATA);
         i++) {
        for (unsigned word = 0; word < hrr_register_count(&instruction->sources[i]); word++)
            follow_store(group, wave, transfer, hrr_register_of(&instruction->sources[i], word));
    }
}

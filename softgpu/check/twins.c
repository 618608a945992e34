#include "softgpu/check/twins.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "softgpu/check/shadow.h"
#include "softgpu/isa/transfer.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>

/* The most that one instruction makes, apart from those that a twin does not run. */
#define MOST_TRANSFERS 5

/* Each workgroup's LDS and scratch have their shadow at addresses that no memory has. */
#define FIRST_LOCAL_BASE (UINT64_C(1) << 56)
#define LOCAL_SIZE (UINT64_C(1) << 34)
#define SCRATCH_START (UINT64_C(1) << 33)

#define ROW_SIZE (HRR_ISA_LANES * sizeof(uint32_t))

struct twin {
    struct hrr_isa_wave wave;
    uint32_t origins[HRR_REGISTERS]; /* of those that differ */
    uint32_t latest_origin;          /* for what differs through an operand that is only implied */
};

/* An access of the real wave: what it stored, or what its twin is to load. */
struct logged_transfer {
    struct hrr_gpu_span spans[HRR_ISA_LANES];
    size_t span_count;
    uint32_t words[4 * HRR_ISA_LANES];
};

struct hrr_wave_twins {
    uint64_t local_base;
    struct twin *twins[HRR_ISA_MAX_WAVES];
    uint32_t forked; /* the waves whose twins are running */

    /* About the running instruction. */
    struct twin_step {
        uint64_t next_pc;
        uint64_t lanes;
        uint32_t origin;         /* of an operand that differs */
        bool differs_in_lanes;   /* and it does so in an active lane */
        uint64_t poisoned_lanes; /* where a whole operand is unwritten */
        bool loads_undefined;
        bool has_just_forked;
        bool is_not_for_twin;
        bool address_differs;
        size_t logged;
        size_t replayed;
    } step;
    struct logged_transfer log[MOST_TRANSFERS];
};

bool hrr_twins_start(struct hrr_checked_group *group)
{
    static _Atomic uint64_t next_base = FIRST_LOCAL_BASE;

    if (!group->twins && (group->twins = calloc(1, sizeof *group->twins)))
        group->twins->local_base = atomic_fetch_add(&next_base, LOCAL_SIZE);
    if (!group->twins)
        return false;
    group->twins->forked = 0;
    hrr_shadow_lock();
    hrr_shadow_mark(group->twins->local_base, LOCAL_SIZE, true);
    hrr_shadow_mark(group->twins->local_base, hrr_round_up(group->workgroup->lds_size, HRR_PAGE),
                    false);
    return hrr_shadow_unlock();
}

void hrr_twins_free(struct hrr_wave_twins *twins)
{
    if (!twins)
        return;
    hrr_shadow.mark(twins->local_base, LOCAL_SIZE, true);
    for (size_t i = 0; i < HRR_ISA_MAX_WAVES; i++)
        free(twins->twins[i]);
    free(twins);
}

static struct twin *twin_of(const struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    return hrr_isa_bit(group->twins->forked, wave->index) ? group->twins->twins[wave->index] : NULL;
}

static void fork_twin(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    const size_t after_vgprs = offsetof(struct hrr_isa_wave, vgprs) + sizeof wave->vgprs;
    const size_t first_accumulator = (size_t)HRR_ISA_FIRST_ACCUMULATOR * HRR_ISA_LANES;
    struct twin **twin = &group->twins->twins[wave->index];

    _Static_assert(offsetof(struct hrr_isa_wave, vgprs) == 0, "the rest is copied in one piece");
    if (!*twin && !(*twin = aligned_alloc(_Alignof(struct twin), sizeof **twin))) {
        hrr_group_fail_memory(group);
        return;
    }
    memcpy((*twin)->wave.vgprs, wave->vgprs, group->workgroup->vgpr_count * ROW_SIZE);
    memcpy(&(*twin)->wave.vgprs[first_accumulator], &wave->vgprs[first_accumulator],
           group->workgroup->accumulator_count * ROW_SIZE);
    memcpy((char *)&(*twin)->wave + after_vgprs, (const char *)wave + after_vgprs,
           sizeof *wave - after_vgprs);
    memset((*twin)->origins, 0, sizeof(*twin)->origins);
    (*twin)->latest_origin = 0;
    group->twins->forked |= 1U << wave->index;
    group->twins->step.has_just_forked = true;
}

static void report(struct hrr_checked_group *group, enum hrr_gpu_finding_kind kind,
                   struct hrr_item_access at, uint32_t origin)
{
    struct hrr_gpu_finding finding = {kind, .at = at};

    if (!origin)
        return;
    hrr_shadow_lock();
    finding.other = hrr_origin_load(origin);
    hrr_shadow_unlock();
    hrr_group_report(group, &finding);
}

/* A scalar register counts for every lane. */
static uint64_t find_differing_lanes(const struct hrr_isa_wave *wave, const struct twin *twin,
                                     unsigned number)
{
    uint64_t lanes = 0;

    if (number >= HRR_ISA_VGPRS)
        return hrr_register_value(wave, number, 0) != hrr_register_value(&twin->wave, number, 0)
                   ? wave->all_lanes
                   : 0;
    for (unsigned lane = 0; lane < wave->size; lane++)
        lanes |= (uint64_t)(wave->vgprs[number * HRR_ISA_LANES + lane] !=
                            twin->wave.vgprs[number * HRR_ISA_LANES + lane])
                 << lane;
    return lanes;
}

static uint64_t find_poisoned_lanes(const struct twin *twin, const struct hrr_isa_operand *source,
                                    uint64_t lanes)
{
    unsigned bits = source->field_bits                   ? source->field_bits
                    : hrr_isa_type_is_half(source->type) ? 16
                                                         : 32;
    uint32_t field = UINT32_MAX >> (32 - bits) << source->field_shift;
    uint64_t poisoned = 0;

    for (; lanes; lanes &= lanes - 1) {
        uint32_t value =
            hrr_register_value(&twin->wave, hrr_register_of(source, 0), hrr_isa_first_lane(lanes));

        if (((value ^ HRR_POISON) & field) == 0)
            poisoned |= lanes & -lanes;
    }
    return poisoned;
}

static bool compares(const struct hrr_isa_instruction *instruction)
{
    return strstr(instruction->name, "_cmp") && !strstr(instruction->name, "atomic") &&
           instruction->encoding != DS;
}

void hrr_twins_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    const struct twin *twin = twin_of(group, wave);
    struct twin_step *step = &group->twins->step;

    *step = (struct twin_step){.next_pc = wave->pc, .lanes = hrr_isa_exec(wave)};
    for (size_t i = 0; twin && i < HRR_COUNT(instruction->sources); i++) {
        const struct hrr_isa_operand *source = &instruction->sources[i];

        for (unsigned word = 0; word < hrr_register_count(source); word++) {
            unsigned number = hrr_register_of(source, word);
            uint32_t origin = twin->origins[number];
            uint64_t lanes = origin ? find_differing_lanes(wave, twin, number) & step->lanes : 0;

            if (!step->origin ||
                (lanes && (!step->differs_in_lanes || (origin & HRR_ORIGIN_COMPUTED))))
                step->origin = origin;
            step->differs_in_lanes |= lanes != 0;
            if (lanes && word == 0 && !(origin & HRR_ORIGIN_COMPUTED) &&
                (instruction->destination.type == F32 || compares(instruction)))
                step->poisoned_lanes |= find_poisoned_lanes(twin, source, lanes);
        }
    }
}

static uint64_t shadow_address(const struct hrr_checked_group *group,
                               const struct hrr_gpu_span *span)
{
    uint64_t item = group->site.item + span->lane;

    if (span->space == HRR_SPACE_GLOBAL)
        return span->address;
    return group->twins->local_base + span->address +
           (span->space == HRR_SPACE_LDS ? 0
                                         : SCRATCH_START + item * group->workgroup->private_size);
}

/* Beyond its end LDS reads as zero, whatever the rest of the shadow's page says. */
static uint32_t size_within_bounds(const struct hrr_checked_group *group,
                                   const struct hrr_gpu_span *span)
{
    uint64_t end = group->workgroup->lds_size;

    if (span->space != HRR_SPACE_LDS)
        return span->size;
    return span->address < end ? (uint32_t)LESSER(span->size, end - span->address) : 0;
}

static uint32_t origin_at(const struct hrr_gpu_transfer *transfer, const struct hrr_gpu_span *span,
                          uint32_t offset, struct hrr_shadow_byte byte)
{
    struct hrr_item_access load = hrr_item_access_at(transfer, span, span->address + offset);

    return byte.origin ? byte.origin : hrr_origin_of(&load);
}

/* A swap needs no old value. A compare-and-swap may stand in for an atomic on part of the word. */
static void check_atomic(struct hrr_checked_group *group, const struct hrr_gpu_transfer *transfer)
{
    const struct hrr_isa_meaning *meaning = group->instruction->meaning;
    const struct hrr_gpu_span *span = transfer->spans;
    const struct twin_step *step = &group->twins->step;
    uint32_t origin =
        step->differs_in_lanes && !hrr_isa_atomic_compares(meaning) ? step->origin : 0;
    uint32_t undefined = 0;

    hrr_shadow_lock();
    for (uint32_t i = 0; meaning->variant != ATOMIC_SWAP && i < size_within_bounds(group, span);
         i++) {
        struct hrr_shadow_byte byte = hrr_shadow_get(shadow_address(group, span) + i);

        undefined += byte.is_undefined;
        if (byte.is_undefined && (undefined == span->size || !hrr_isa_atomic_compares(meaning)))
            origin = origin_at(transfer, span, i, byte);
    }
    hrr_shadow_unlock();
    report(group, HRR_FOUND_UNWRITTEN_ATOMIC, hrr_item_access_at(transfer, span, span->address),
           origin);
}

void hrr_twins_before_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                               const struct hrr_gpu_transfer *transfer)
{
    struct twin_step *step = &group->twins->step;

    if (transfer->kind == HRR_GPU_ATOMIC)
        check_atomic(group, transfer);
    /* Atomics and texels go lane by lane. */
    step->is_not_for_twin |=
        step->logged == MOST_TRANSFERS || (transfer->lane_step == 0 && !transfer->is_scalar);
    step->loads_undefined = false;
    hrr_shadow_lock();
    for (size_t i = 0; i < transfer->span_count && !step->loads_undefined; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        uint32_t size = size_within_bounds(group, span);

        if (transfer->kind != HRR_GPU_READ)
            hrr_shadow_mark(shadow_address(group, span), size, true);
        else
            step->loads_undefined = !hrr_shadow_is_defined(shadow_address(group, span), size);
    }
    if (!hrr_shadow_unlock())
        hrr_group_fail_memory(group);
    if (step->loads_undefined && !step->is_not_for_twin && !twin_of(group, wave))
        fork_twin(group, wave);
}

static uint8_t *byte_of(const struct hrr_gpu_transfer *transfer, const struct hrr_gpu_span *span,
                        uint32_t offset)
{
    uint32_t byte = offset % transfer->size;

    return (uint8_t *)hrr_gpu_word(transfer, span->lane + offset / transfer->size, byte / 4) +
           byte % 4;
}

/* Puts the twin's values in place of the undefined bytes, and returns their origin. */
static uint32_t overlay_shadow(const struct hrr_checked_group *group,
                               const struct hrr_gpu_transfer *transfer)
{
    uint32_t origin = 0;

    hrr_shadow_lock();
    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        uint64_t address = shadow_address(group, span);
        uint32_t size = size_within_bounds(group, span);

        for (uint32_t offset = hrr_shadow_is_defined(address, size) ? size : 0; offset < size;
             offset++) {
            struct hrr_shadow_byte byte = hrr_shadow_get(address + offset);

            if (!byte.is_undefined)
                continue;
            *byte_of(transfer, span, offset) = byte.value;
            if (!origin || (byte.origin & ~origin & HRR_ORIGIN_COMPUTED))
                origin = origin_at(transfer, span, offset, byte);
        }
    }
    hrr_shadow_unlock();
    return origin;
}

void hrr_twins_after_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                              const struct hrr_gpu_transfer *transfer)
{
    struct twin_step *step = &group->twins->step;

    if (step->is_not_for_twin)
        return;

    /* A later load of this instruction may yet fork a twin, which then needs this one too. */
    struct logged_transfer *logged = &group->twins->log[step->logged++];
    struct hrr_gpu_transfer twins = *transfer;
    twins.words = logged->words;
    memcpy(twins.words, transfer->words, hrr_round_up(transfer->size, 4) * transfer->word_step);
    if (!twin_of(group, wave))
        return;
    logged->span_count = transfer->span_count;
    memcpy(logged->spans, transfer->spans, transfer->span_count * sizeof *transfer->spans);
    if (step->loads_undefined)
        step->origin = overlay_shadow(group, &twins);
}

static void store_differences(struct hrr_checked_group *group,
                              const struct hrr_gpu_transfer *transfer,
                              const struct hrr_gpu_transfer *real, const struct hrr_gpu_span *span)
{
    const struct hrr_gpu_observer *observer = group->observer;
    uint32_t origin = group->twins->step.origin;
    uint32_t size = size_within_bounds(group, span);
    uint32_t offset = 0;

    while (offset < size && *byte_of(transfer, span, offset) == *byte_of(real, span, offset))
        offset++;
    if (offset == size)
        return;
    /* The CPU may write there unseen, so it has no shadow. */
    if (span->space == HRR_SPACE_GLOBAL &&
        observer->is_host_memory(span->address, observer->context)) {
        if (origin & HRR_ORIGIN_COMPUTED)
            report(group, HRR_FOUND_UNWRITTEN_RESULT,
                   hrr_item_access_at(transfer, span, span->address + offset), origin);
        return;
    }
    hrr_shadow_lock();
    for (; offset < size; offset++) {
        uint8_t value = *byte_of(transfer, span, offset);

        if (value != *byte_of(real, span, offset))
            hrr_shadow_set(shadow_address(group, span) + offset, value, origin);
    }
    hrr_shadow_unlock();
}

bool hrr_twins_move(struct hrr_checked_group *group, const struct hrr_gpu_transfer *transfer)
{
    struct twin_step *step = &group->twins->step;
    struct hrr_gpu_transfer real = *transfer;

    step->address_differs |= step->replayed == step->logged;
    if (step->address_differs)
        return false;

    struct logged_transfer *logged = &group->twins->log[step->replayed++];
    /* A twin that was forked between two loads may have lost its address to the first. */
    step->address_differs =
        !step->has_just_forked &&
        (logged->span_count != transfer->span_count ||
         memcmp(logged->spans, transfer->spans, logged->span_count * sizeof *logged->spans) != 0);
    real.words = logged->words;
    for (size_t i = 0; i < transfer->span_count && !step->address_differs; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];

        if (transfer->kind == HRR_GPU_WRITE && step->origin)
            store_differences(group, transfer, &real, span);
        for (unsigned word = 0; transfer->kind == HRR_GPU_READ && word * 4 < transfer->size; word++)
            memcpy(hrr_gpu_word(transfer, span->lane, word), hrr_gpu_word(&real, span->lane, word),
                   span->size / transfer->size * sizeof(uint32_t));
    }
    return !step->address_differs;
}

/* Compilers copy and pack bytes with these, padding included. */
static bool only_moves_bits(const char *mnemonic)
{
    static const char *const stems[] = {"mov",  "cndmask", "cselect", "accvgpr", "_and",   "_or",
                                        "lsh",  "ashr",    "bfe",     "bfi",     "align",  "perm",
                                        "pack", "lane",    "swap",    "sext",    "swizzle"};

    for (size_t i = 0; i < HRR_COUNT(stems); i++) {
        if (strstr(mnemonic, stems[i]))
            return true;
    }
    return false;
}

/* One other value cannot show that `x == 5` or `fmaxf(x, 1)` depends on x, but they do. */
static void force_difference(const struct hrr_isa_instruction *instruction,
                             struct hrr_isa_wave *wave, struct twin *twin, uint64_t lanes)
{
    if (instruction->destination.type == F32 && instruction->destination.kind == HRR_ISA_VGPR) {
        const uint32_t *real = hrr_isa_row(wave, instruction->destination.index);
        uint32_t *row = hrr_isa_row(&twin->wave, instruction->destination.index);

        for (unsigned lane = 0; lane < wave->size; lane++)
            row[lane] ^= hrr_isa_bit(lanes, lane) && row[lane] == real[lane];
    } else if (instruction->name[0] == 's') {
        twin->wave.scc = !wave->scc;
    } else {
        unsigned mask = instruction->meaning->flags & WRITES_EXEC
                            ? HRR_ISA_EXEC
                            : instruction->mask_destination.index;

        hrr_isa_set_mask(&twin->wave, mask,
                         (hrr_isa_mask(&twin->wave, mask) & ~lanes) |
                             (~hrr_isa_mask(wave, mask) & lanes));
    }
}

static void copy_register(struct twin *twin, struct hrr_isa_wave *wave, unsigned number,
                          uint64_t lanes)
{
    if (number >= HRR_ISA_VGPRS) {
        twin->wave.sgprs[number - HRR_ISA_VGPRS] = hrr_register_value(wave, number, 0);
        return;
    }
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (hrr_isa_bit(lanes, lane))
            hrr_isa_row(&twin->wave, number)[lane] = hrr_isa_row(wave, number)[lane];
    }
}

static void follow_result(const struct hrr_checked_group *group, struct hrr_isa_wave *wave,
                          struct twin *twin, const struct hrr_isa_operand *result, uint32_t origin)
{
    const struct twin_step *step = &group->twins->step;

    for (unsigned word = 0; word < hrr_register_count(result); word++) {
        unsigned number = hrr_register_of(result, word);
        uint32_t *known = &twin->origins[number];

        /* A scalar that differs for no reason was read from a clock. */
        if (step->is_not_for_twin || (result->kind == HRR_ISA_SGPR && !origin && !*known))
            copy_register(twin, wave, number, step->lanes);
        if (!origin && !*known)
            continue;

        uint64_t lanes = find_differing_lanes(wave, twin, number);
        if (!lanes)
            *known = 0;
        else if (origin && ((lanes & step->lanes) || !*known))
            *known = origin;
    }
}

void hrr_twins_after(struct hrr_checked_group *group, struct hrr_isa_wave *wave)
{
    const struct hrr_isa_instruction *instruction = group->instruction;
    struct twin_step *step = &group->twins->step;
    struct twin *twin = twin_of(group, wave);

    if (!twin)
        return;
    step->is_not_for_twin |= (instruction->meaning->flags & WAVE_SYNC) != 0;
    if (!step->origin && instruction->name[0] == 's' && twin->wave.scc != wave->scc)
        step->origin = twin->latest_origin;
    twin->wave.pc = step->next_pc;
    /* Only the real wave makes a contact. */
    if (!step->is_not_for_twin)
        (instruction->scope ? instruction->meaning->run : instruction->run)(&twin->wave,
                                                                            instruction);
    if (step->poisoned_lanes)
        force_difference(instruction, wave, twin, step->poisoned_lanes);

    uint32_t origin = step->origin;
    if (origin && step->logged == 0 && !only_moves_bits(instruction->name))
        origin |= HRR_ORIGIN_COMPUTED;
    follow_result(group, wave, twin, &instruction->destination, origin);
    follow_result(group, wave, twin, &instruction->mask_destination, origin);
    if (origin && (twin->wave.scc != wave->scc || instruction->mask_destination.words))
        twin->latest_origin = origin;

    uint64_t parted = hrr_isa_exec(wave) ^ hrr_isa_exec(&twin->wave);
    if (!step->address_differs && !parted && twin->wave.pc == wave->pc)
        return;
    report(group, step->address_differs ? HRR_FOUND_UNWRITTEN_ADDRESS : HRR_FOUND_UNWRITTEN_BRANCH,
           hrr_group_at(group, hrr_isa_first_lane(parted ? parted : step->lanes)),
           origin ? origin : twin->latest_origin);
    group->twins->forked &= ~(1U << wave->index);
}

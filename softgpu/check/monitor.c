#include "softgpu/check/monitor.h"

#include "softgpu/check/lds_races.h"
#include "softgpu/check/nans.h"
#include "softgpu/check/twins.h"
#include "softgpu/isa/access.h"
#include "softgpu/isa/program.h"

#include <stdlib.h>

#define MOST_SCALAR_WORDS 16

/* LDS reads as zero beyond its end, and rocBLAS's kernels read this offset to clear registers. */
#define LDS_ZEROS 0xf00000

static const struct hrr_gpu_observer *_Atomic observer;

void hrr_monitor_observe(const struct hrr_gpu_observer *given)
{
    observer = given;
}

void *hrr_monitor_begin(const char *kernel)
{
    return observer ? observer->begin(kernel, observer->context) : NULL;
}

static struct hrr_checked_group *group_of(const struct hrr_isa_wave *wave)
{
    return (struct hrr_checked_group *)wave->workgroup->monitor;
}

static void step(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                 uint64_t pc)
{
    struct hrr_checked_group *group = group_of(wave);

    group->instruction = instruction;
    group->site.instruction = instruction->name;
    group->site.code_offset = pc - wave->workgroup->dispatch->program->address;
    group->site.item = wave->index * wave->size;
    if (group->races)
        hrr_lds_races_before(group, wave);
    if (group->twins)
        hrr_twins_before(group, wave);
    if (group->nans)
        hrr_nans_before(group, wave);
    instruction->run(wave, instruction);
    /* One that is held (isa/contact.h) has not begun. */
    if (wave->state == HRR_ISA_STOPPED || (wave->state == HRR_ISA_SLEEPING && wave->pc == pc))
        return;
    if (group->races)
        hrr_lds_races_after(group, wave);
    if (group->twins)
        hrr_twins_after(group, wave);
    if (group->nans)
        hrr_nans_after(group, wave);
}

static struct hrr_gpu_span span_at(uint64_t address, uint32_t size, unsigned lane,
                                   bool has_apertures)
{
    if (has_apertures && address >> 32 == HRR_ISA_SHARED_APERTURE >> 32)
        return (struct hrr_gpu_span){(uint32_t)address, size, (uint16_t)lane, HRR_SPACE_LDS};
    if (has_apertures && address >> 32 == HRR_ISA_PRIVATE_APERTURE >> 32)
        return (struct hrr_gpu_span){(uint32_t)address, size, (uint16_t)lane, HRR_SPACE_SCRATCH};
    return (struct hrr_gpu_span){address, size, (uint16_t)lane, HRR_SPACE_GLOBAL};
}

static size_t find_spans(const struct hrr_isa_addresses *addresses, uint32_t size,
                         struct hrr_gpu_span *spans)
{
    size_t count = 0;

    for (uint64_t left = addresses->lanes; left; count++) {
        unsigned first = hrr_isa_first_lane(left);
        unsigned lane = first + 1;

        spans[count] = span_at(addresses->of[first], size, first, addresses->has_apertures);
        /* Each lane has a scratch memory of its own. */
        while (spans[count].space != HRR_SPACE_SCRATCH && lane < HRR_ISA_LANES &&
               hrr_isa_bit(left, lane) && addresses->of[lane] == addresses->of[lane - 1] + size)
            lane++;
        spans[count].size = (lane - first) * size;
        left = lane < HRR_ISA_LANES ? left >> lane << lane : 0;
    }
    return count;
}

static struct hrr_gpu_transfer describe(const struct hrr_checked_group *group,
                                        enum hrr_gpu_access_kind kind, uint32_t size,
                                        const struct hrr_gpu_span *spans, size_t span_count)
{
    const struct hrr_isa_instruction *instruction = group->instruction;

    return (struct hrr_gpu_transfer){
        .site = group->site,
        .kind = kind,
        .size = size,
        .may_be_acquire = instruction->destination.words > 0 &&
                          (kind == HRR_GPU_ATOMIC || instruction->scope != HRR_ISA_NO_SCOPE),
        .code_address = group->workgroup->dispatch->program->address,
        .code_size = group->workgroup->dispatch->program->size,
        .spans = spans,
        .span_count = span_count,
    };
}

static void check_bounds(const struct hrr_checked_group *group,
                         const struct hrr_gpu_transfer *transfer)
{
    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        uint32_t limit = span->space == HRR_SPACE_LDS ? group->workgroup->asked_lds_size
                                                      : group->workgroup->asked_private_size;

        if (span->space == HRR_SPACE_LDS && span->address == LDS_ZEROS &&
            transfer->kind == HRR_GPU_READ)
            continue;
        if (span->space != HRR_SPACE_GLOBAL && span->address + span->size > limit) {
            hrr_group_report(
                group, &(struct hrr_gpu_finding){
                           .kind = HRR_FOUND_OVERRUN,
                           .at = hrr_item_access_at(transfer, span, GREATER(span->address, limit)),
                           .limit = limit});
            return;
        }
    }
}

static void before_transfer(struct hrr_checked_group *group, struct hrr_isa_wave *wave,
                            const struct hrr_gpu_transfer *transfer)
{
    if (group->observer->checks & HRR_CHECK_BOUNDS)
        check_bounds(group, transfer);
    if (group->races)
        hrr_lds_races_transfer(group, wave, transfer);
    if (group->twins)
        hrr_twins_before_transfer(group, wave, transfer);
}

static void after_transfer(struct hrr_checked_group *group, struct hrr_isa_wave *wave,
                           const struct hrr_gpu_transfer *transfer)
{
    if (group->twins)
        hrr_twins_after_transfer(group, wave, transfer);
    if (group->nans)
        hrr_nans_transfer(group, wave, transfer);
    if ((group->observer->checks & HRR_CHECK_ACCESSES) && group->instruction->encoding != DS)
        group->observer->accessed(transfer, group->observer->context);
}

static bool move_rows(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                      uint32_t size, uint32_t *rows, enum hrr_isa_access access)
{
    struct hrr_checked_group *group = group_of(wave);
    bool is_write = access == HRR_ISA_WRITE;
    struct hrr_gpu_span spans[HRR_ISA_LANES];
    struct hrr_gpu_transfer transfer = describe(group, is_write ? HRR_GPU_WRITE : HRR_GPU_READ,
                                                size, spans, find_spans(addresses, size, spans));

    transfer.words = rows;
    transfer.lane_step = 1;
    transfer.word_step = HRR_ISA_LANES;
    if (wave != group->workgroup->waves[wave->index])
        return hrr_twins_move(group, &transfer);
    before_transfer(group, wave, &transfer);
    group->workgroup->monitor = NULL;
    bool has_moved = is_write ? hrr_isa_store(wave, addresses, size, rows)
                              : hrr_isa_load(wave, addresses, size, rows);
    group->workgroup->monitor = &group->monitor;
    if (has_moved)
        after_transfer(group, wave, &transfer);
    return has_moved;
}

static bool move_bytes_unchecked(struct hrr_isa_wave *wave, unsigned lane, uint64_t address,
                                 void *bytes, uint32_t size, enum hrr_isa_access access)
{
    struct hrr_checked_group *group = group_of(wave);

    group->workgroup->monitor = NULL;
    bool has_moved = access == HRR_ISA_READ_AHEAD
                         ? hrr_isa_load_scalar(wave, address, bytes, size)
                         : hrr_isa_move_bytes(wave, lane, address, bytes, size, access);
    group->workgroup->monitor = &group->monitor;
    return has_moved;
}

static bool move_bytes(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, void *bytes,
                       uint32_t size, enum hrr_isa_access access)
{
    struct hrr_checked_group *group = group_of(wave);
    struct hrr_gpu_span span = span_at(address, size, lane, false);
    uint32_t words[MOST_SCALAR_WORDS] = {0};
    bool has_moved;

    /* Arguments are preloaded before the first instruction. */
    if (!group->instruction || size > sizeof words)
        return move_bytes_unchecked(wave, lane, address, bytes, size, access);

    struct hrr_gpu_transfer transfer =
        describe(group, access == HRR_ISA_WRITE ? HRR_GPU_WRITE : HRR_GPU_READ, size, &span, 1);
    transfer.is_scalar = access == HRR_ISA_READ_AHEAD;
    transfer.words = words;
    transfer.word_step = 1;
    if (access == HRR_ISA_WRITE)
        memcpy(words, bytes, size);
    if (wave != group->workgroup->waves[wave->index]) {
        has_moved = hrr_twins_move(group, &transfer);
    } else {
        before_transfer(group, wave, &transfer);
        has_moved = move_bytes_unchecked(wave, lane, address, words, size, access);
        if (has_moved)
            after_transfer(group, wave, &transfer);
    }
    if (access != HRR_ISA_WRITE)
        memcpy(bytes, words, size);
    return has_moved;
}

static void atomic(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                   unsigned lane, uint32_t size)
{
    struct hrr_checked_group *group = group_of(wave);
    struct hrr_gpu_span span = span_at(addresses->of[lane], size, lane, addresses->has_apertures);
    struct hrr_gpu_transfer transfer = describe(group, HRR_GPU_ATOMIC, size, &span, 1);

    before_transfer(group, wave, &transfer);
    after_transfer(group, wave, &transfer);
}

void hrr_monitor_attach(struct hrr_checked_group **reused, struct hrr_isa_workgroup *workgroup,
                        void *dispatch, const uint32_t id[3])
{
    struct hrr_checked_group *group = *reused ? *reused : calloc(1, sizeof *group);
    unsigned checks = observer->checks;

    *reused = group;
    if (group) {
        group->monitor = (struct hrr_isa_monitor){step, move_rows, move_bytes, atomic};
        group->workgroup = workgroup;
        group->instruction = NULL;
        group->observer = observer;
        group->site.dispatch = dispatch;
        memcpy(group->site.workgroup, id, sizeof group->site.workgroup);
        memcpy(group->site.shape, workgroup->size, sizeof group->site.shape);
    }
    if (group && (!(checks & HRR_CHECK_LDS_RACES) || hrr_lds_races_start(group)) &&
        (!(checks & HRR_CHECK_UNINITIALIZED) || hrr_twins_start(group)) &&
        (!(checks & HRR_CHECK_NAN) || hrr_nans_start(group)))
        workgroup->monitor = &group->monitor;
    else
        observer->out_of_memory(observer->context);
}

void hrr_monitor_free(struct hrr_checked_group *group)
{
    if (!group)
        return;
    hrr_lds_races_free(group->races);
    hrr_twins_free(group->twins);
    hrr_nans_free(group->nans);
    free(group);
}

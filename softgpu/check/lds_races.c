#include "softgpu/check/lds_races.h"

#include "common/array.h"
#include "softgpu/isa/transfer.h"

#include <stdlib.h>

#define BLOCK 64

/* For one block of LDS and each kind of access, a bit for each byte since the last barrier. */
struct byte_sets {
    uint64_t of[HRR_GPU_ACCESS_KINDS];
};

/* The rows of `sets` after those of the waves. */
enum {
    BY_ANY_WAVE,
    BY_SEVERAL_WAVES,
    SHARED_ROWS,
};

struct accessor {
    const char *instruction;
    uint32_t code_offset;
    uint32_t item;
};

/* For one word of LDS: the first wave to access it in each way, and the latest other one. */
struct accessors {
    struct accessor of[HRR_GPU_ACCESS_KINDS][2];
};

struct hrr_lds_races {
    size_t block_count;
    struct byte_sets *sets; /* a row of blocks for each wave, then the shared rows */
    size_t set_capacity;
    struct accessors *accessors;
    size_t accessor_capacity;
    bool is_used;
    uint32_t waiting;               /* the waves that have reached the barrier */
    uint32_t synchronized;          /* those that read an atomic's result, which may order them */
    struct hrr_item_access barrier; /* where the first of them waits */
};

static void forget_accesses(struct hrr_lds_races *races, uint32_t wave_count)
{
    if (races->is_used)
        memset(races->sets, 0,
               (wave_count + SHARED_ROWS) * races->block_count * sizeof *races->sets);
    races->is_used = false;
    races->waiting = 0;
    races->synchronized = 0;
}

bool hrr_lds_races_start(struct hrr_checked_group *group)
{
    const struct hrr_isa_workgroup *workgroup = group->workgroup;
    struct hrr_lds_races *races = group->races ? group->races : calloc(1, sizeof *races);
    size_t block_count = workgroup->lds_size / BLOCK;

    group->races = races;
    if (!races ||
        !HRR_ARRAY_RESERVE(races->sets, races->set_capacity,
                           (workgroup->wave_count + SHARED_ROWS) * block_count) ||
        !HRR_ARRAY_RESERVE(races->accessors, races->accessor_capacity, workgroup->lds_size / 4))
        return false;
    races->block_count = block_count;
    races->is_used = block_count > 0;
    forget_accesses(races, workgroup->wave_count);
    return true;
}

void hrr_lds_races_free(struct hrr_lds_races *races)
{
    if (!races)
        return;
    free(races->sets);
    free(races->accessors);
    free(races);
}

void hrr_lds_races_before(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    if (hrr_isa_bit(group->races->waiting, wave->index) && wave->barrier != HRR_ISA_ARRIVED)
        forget_accesses(group->races, group->workgroup->wave_count);
}

void hrr_lds_races_after(struct hrr_checked_group *group, const struct hrr_isa_wave *wave)
{
    struct hrr_lds_races *races = group->races;

    if (wave->barrier != HRR_ISA_ARRIVED || hrr_isa_bit(races->waiting, wave->index))
        return;

    struct hrr_item_access here = hrr_group_at(group, hrr_isa_first_lane(hrr_isa_exec(wave)));
    if (!races->waiting)
        races->barrier = here;
    else if (races->barrier.site.code_offset != here.site.code_offset)
        hrr_group_report(group, &(struct hrr_gpu_finding){HRR_FOUND_SPLIT_BARRIER, here,
                                                          .other = races->barrier});
    races->waiting |= 1U << wave->index;
}

/* The bytes of a block that a store leaves as they are. */
static uint64_t find_unchanged(const struct hrr_checked_group *group,
                               const struct hrr_gpu_transfer *transfer,
                               const struct hrr_gpu_span *span, size_t block, uint64_t bytes)
{
    uint64_t unchanged = 0;

    for (; bytes; bytes &= bytes - 1) {
        uint64_t address = block * BLOCK + hrr_isa_first_lane(bytes);
        unsigned lane = span->lane + (unsigned)(address - span->address) / transfer->size;
        unsigned byte = (unsigned)(address - span->address) % transfer->size;

        if ((uint8_t)(*hrr_gpu_word(transfer, lane, byte / 4) >> byte % 4 * 8) ==
            group->workgroup->lds[address])
            unchanged |= bytes & -bytes;
    }
    return unchanged;
}

static void report(const struct hrr_checked_group *group, const struct hrr_gpu_transfer *transfer,
                   const struct hrr_gpu_span *span, uint64_t address,
                   enum hrr_gpu_access_kind other_kind)
{
    const struct accessor *other = group->races->accessors[address / 4].of[other_kind];
    struct hrr_gpu_finding finding = {HRR_FOUND_LDS_RACE,
                                      .at = hrr_item_access_at(transfer, span, address)};

    if (other->item - transfer->site.item < group->workgroup->wave_size)
        other++;
    finding.other = finding.at;
    finding.other.kind = other_kind;
    finding.other.site.instruction = other->instruction;
    finding.other.site.code_offset = other->code_offset;
    finding.other.site.item = other->item;
    hrr_group_report(group, &finding);
}

/* Sets `others` to the bytes with which an access of this kind would race. */
static uint64_t find_conflicts(const struct byte_sets *own, const struct byte_sets *any,
                               const struct byte_sets *several, enum hrr_gpu_access_kind kind,
                               struct byte_sets *others)
{
    uint64_t all = 0;

    for (unsigned other = 0; other < HRR_GPU_ACCESS_KINDS; other++) {
        others->of[other] = any->of[other] & ~own->of[other];
        /* Bytes that this wave wrote too were either reported then, or got the same value. */
        if (other != HRR_GPU_WRITE)
            others->of[other] = other == kind ? 0 : others->of[other] | several->of[other];
        all |= others->of[other];
    }
    return all;
}

static void note_accessor(struct hrr_lds_races *races, const struct hrr_gpu_transfer *transfer,
                          const struct hrr_gpu_span *span, enum hrr_gpu_access_kind kind,
                          size_t block, uint64_t bytes, uint64_t known)
{
    while (bytes) {
        unsigned byte = hrr_isa_first_lane(bytes);
        uint64_t word = UINT64_C(0xf) << (byte & ~3U);
        uint32_t address = (uint32_t)block * BLOCK + byte;
        uint32_t lane = span->lane + (address - (uint32_t)span->address) / transfer->size;

        races->accessors[address / 4].of[kind][(known & word) != 0] =
            (struct accessor){transfer->site.instruction, (uint32_t)transfer->site.code_offset,
                              transfer->site.item + lane};
        bytes &= ~word;
    }
}

/* Returns whether it reported a race. */
static bool access_block(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                         const struct hrr_gpu_transfer *transfer, const struct hrr_gpu_span *span,
                         enum hrr_gpu_access_kind kind, size_t block, bool may_report)
{
    struct hrr_lds_races *races = group->races;
    struct byte_sets *shared = &races->sets[group->workgroup->wave_count * races->block_count];
    struct byte_sets *own = &races->sets[wave->index * races->block_count + block];
    struct byte_sets *any = &shared[BY_ANY_WAVE * races->block_count + block];
    struct byte_sets *several = &shared[BY_SEVERAL_WAVES * races->block_count + block];
    uint64_t start = GREATER(span->address, block * BLOCK);
    uint64_t end = LESSER(span->address + span->size, (block + 1) * BLOCK);
    uint64_t bytes = UINT64_MAX >> (BLOCK - (end - start)) << start % BLOCK;
    struct byte_sets others;
    uint64_t racing = may_report ? bytes & find_conflicts(own, any, several, kind, &others) : 0;

    /* Waves often all store one value, as to a flag. */
    if (racing && kind == HRR_GPU_WRITE)
        racing &= ~find_unchanged(group, transfer, span, block, racing & any->of[HRR_GPU_WRITE]);
    if (racing) {
        unsigned other = 0;

        while (!(others.of[other] & racing & -racing))
            other++;
        report(group, transfer, span, block * BLOCK + hrr_isa_first_lane(racing), other);
    }
    bytes &= ~own->of[kind];
    note_accessor(races, transfer, span, kind, block, bytes & ~several->of[kind], any->of[kind]);
    several->of[kind] |= any->of[kind] & bytes;
    any->of[kind] |= bytes;
    own->of[kind] |= bytes;
    return racing != 0;
}

void hrr_lds_races_transfer(struct hrr_checked_group *group, const struct hrr_isa_wave *wave,
                            const struct hrr_gpu_transfer *transfer)
{
    struct hrr_lds_races *races = group->races;
    enum hrr_gpu_access_kind kind = transfer->kind;
    bool may_report = !hrr_isa_bit(races->synchronized, wave->index);

    if (group->workgroup->wave_count == 1)
        return;
    /* A loop around one starts with a plain load, which is no race. */
    if (kind == HRR_GPU_ATOMIC && hrr_isa_atomic_compares(group->instruction->meaning))
        kind = HRR_GPU_READ;
    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];

        if (span->space != HRR_SPACE_LDS)
            continue;
        races->is_used = true;
        for (size_t block = span->address / BLOCK;
             block < races->block_count && block * BLOCK < span->address + span->size; block++)
            may_report &= !access_block(group, wave, transfer, span, kind, block, may_report);
        if (transfer->kind == HRR_GPU_ATOMIC && transfer->may_be_acquire)
            races->synchronized |= 1U << wave->index;
    }
}

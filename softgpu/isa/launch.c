/* Making a workgroup, and giving its waves the state that the kernel descriptor asks for. */
#include "common/arithmetic.h"
#include "softgpu/isa/bit_math.h"
#include "softgpu/isa/kernel.h"
#include "softgpu/isa/lanes.h"
#include "softgpu/isa/program.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_PRIVATE = 256 * 1024,
    PRIVATE_GRANULE = 16,
    /* A kernel with preloaded arguments begins with code for firmware that cannot preload. */
    PRELOAD_PROLOGUE = 256,
    FIRST_TTMP = 108,
};

/* Bits of `properties`, in the order of the registers that they ask for. */
enum {
    WANTS_PRIVATE_BUFFER,
    WANTS_PACKET,
    WANTS_QUEUE,
    WANTS_KERNARG,
    WANTS_DISPATCH_ID,
    WANTS_FLAT_SCRATCH,
    WANTS_PRIVATE_SIZE,
    WANTS_SHORT_WAVES = 10,
};

struct hrr_isa_workgroup *hrr_isa_workgroup_create(struct hrr_error *error)
{
    struct hrr_isa_workgroup *workgroup = calloc(1, sizeof *workgroup);

    if (workgroup)
        workgroup->lds = malloc(HRR_ISA_MAX_LDS);
    if (!workgroup || !workgroup->lds) {
        free(workgroup);
        hrr_fail_memory(error);
        return NULL;
    }
    return workgroup;
}

void hrr_isa_workgroup_destroy(struct hrr_isa_workgroup *workgroup)
{
    if (!workgroup)
        return;
    for (unsigned i = 0; i < HRR_ISA_MAX_WAVES; i++)
        free(workgroup->waves[i]);
    free(workgroup->scratch);
    free(workgroup->lds);
    free(workgroup);
}

static bool read_descriptor(const struct hrr_isa_dispatch *dispatch,
                            struct hsa_kernel_descriptor *descriptor, struct hrr_error *error)
{
    const struct hrr_isa_program *program = dispatch->program;
    uint64_t offset = dispatch->kernel_object - program->address;

    if (offset > program->size || program->size - offset < sizeof *descriptor)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the kernel descriptor at 0x%" PRIx64 " is outside its code object",
                        dispatch->kernel_object);
    memcpy(descriptor, program->bytes + offset, sizeof *descriptor);
    return true;
}

static bool set_shape(struct hrr_isa_workgroup *workgroup, const uint32_t id[3],
                      struct hrr_error *error)
{
    const uint16_t *whole = workgroup->dispatch->workgroup_size;
    uint64_t items = (uint64_t)whole[0] * whole[1] * whole[2];

    if (items == 0 || items > HRR_ISA_MAX_WORK_ITEMS)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "a workgroup of %u x %u x %u work-items is not between 1 and %u", whole[0],
                        whole[1], whole[2], HRR_ISA_MAX_WORK_ITEMS);
    items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t first = (uint64_t)id[axis] * whole[axis];
        uint64_t left = workgroup->dispatch->grid_size[axis] - first;

        if (first >= workgroup->dispatch->grid_size[axis])
            return hrr_fail(error, HRR_ERROR_INVALID, "workgroup (%u, %u, %u) is outside the grid",
                            id[0], id[1], id[2]);
        workgroup->size[axis] = left < whole[axis] ? (uint32_t)left : whole[axis];
        items *= workgroup->size[axis];
    }
    workgroup->wave_count = (uint32_t)(items + workgroup->wave_size - 1) / workgroup->wave_size;
    return true;
}

static uint64_t segment_size(uint32_t of_packet, uint32_t of_kernel, uint64_t granule)
{
    return (hrr_greater(of_packet, of_kernel) + granule - 1) / granule * granule;
}

/* Both start as zeros, so that a kernel that reads them unset gives the same result each time. */
static bool set_segments(struct hrr_isa_workgroup *workgroup,
                         const struct hsa_kernel_descriptor *descriptor, struct hrr_error *error)
{
    const struct hrr_isa_dispatch *dispatch = workgroup->dispatch;
    const struct hrr_isa_architecture *architecture = hrr_isa_architecture(dispatch->program->arch);
    uint64_t lds = segment_size(dispatch->group_segment_size, descriptor->group_segment_size,
                                architecture->lds_granule);
    uint64_t private_size = segment_size(dispatch->private_segment_size,
                                         descriptor->private_segment_size, PRIVATE_GRANULE);
    size_t scratch = private_size * workgroup->wave_size * workgroup->wave_count;

    if (lds > architecture->max_lds)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the kernel needs %" PRIu64 " bytes of LDS, and the limit is %u", lds,
                        architecture->max_lds);
    if (private_size > MAX_PRIVATE)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "each work-item needs %" PRIu64 " bytes of scratch, and the limit is %u",
                        private_size, MAX_PRIVATE);
    if (scratch > workgroup->scratch_capacity) {
        free(workgroup->scratch);
        workgroup->scratch = malloc(scratch);
        workgroup->scratch_capacity = workgroup->scratch ? scratch : 0;
        if (!workgroup->scratch)
            return hrr_fail_memory(error);
    }
    workgroup->asked_lds_size =
        GREATER(dispatch->group_segment_size, descriptor->group_segment_size);
    workgroup->asked_private_size =
        GREATER(dispatch->private_segment_size, descriptor->private_segment_size);
    workgroup->lds_size = (uint32_t)lds;
    workgroup->private_size = (uint32_t)private_size;
    memset(workgroup->lds, 0, lds);
    if (scratch)
        memset(workgroup->scratch, 0, scratch);
    return true;
}

/* Returns how many registers it set. */
static uint32_t set_user_sgprs(struct hrr_isa_wave *wave, uint16_t properties)
{
    /* Based at 0 and swizzled by lane, which is how buffer instructions recognise scratch. */
    static const uint32_t private_buffer[4] = {0, 1U << 31, UINT32_MAX, 1U << 23 | 3U << 21};
    const struct hrr_isa_dispatch *dispatch = wave->workgroup->dispatch;
    const uint64_t pairs[] = {[WANTS_PACKET] = dispatch->packet_address,
                              [WANTS_QUEUE] = dispatch->queue_address,
                              [WANTS_KERNARG] = dispatch->kernarg_address,
                              [WANTS_DISPATCH_ID] = dispatch->dispatch_id,
                              [WANTS_FLAT_SCRATCH] = 0};
    uint32_t next = 0;

    if (hrr_isa_bit(properties, WANTS_PRIVATE_BUFFER)) {
        memcpy(wave->sgprs, private_buffer, sizeof private_buffer);
        next += 4;
    }
    for (unsigned wanted = WANTS_PACKET; wanted <= WANTS_FLAT_SCRATCH; wanted++) {
        if (hrr_isa_bit(properties, wanted)) {
            hrr_isa_set_pair(wave, next, pairs[wanted]);
            next += 2;
        }
    }
    if (hrr_isa_bit(properties, WANTS_PRIVATE_SIZE))
        wave->sgprs[next++] = wave->workgroup->private_size;
    return next;
}

/* The wave's offset into scratch would come last. It is 0, as each wave has its own. */
static void set_system_sgprs(struct hrr_isa_wave *wave, uint32_t resources_2, const uint32_t id[3])
{
    uint32_t next = hrr_isa_bits(resources_2, 5, 1);

    for (unsigned axis = 0; axis < 3; axis++) {
        if (hrr_isa_bit(resources_2, 7 + axis))
            wave->sgprs[next++] = id[axis];
    }
    if (hrr_isa_bit(resources_2, 10))
        wave->sgprs[next] =
            (wave->index == 0 ? 1U << 31 : 0) | wave->index << 6 | wave->workgroup->wave_count;
    if (wave->architecture->has_workgroup_id_ttmps) {
        wave->sgprs[FIRST_TTMP + 7] =
            (id[1] & 0xffff) | (hrr_isa_bit(resources_2, 9) ? id[2] << 16 : 0);
        wave->sgprs[FIRST_TTMP + 8] = wave->index << 25;
        wave->sgprs[FIRST_TTMP + 9] = id[0];
    }
}

/* For a wave that starts at the work-item `id`, and runs past the end of its row. */
static void count_work_items(const struct hrr_isa_wave *wave, uint32_t id[3], uint32_t wanted,
                             uint32_t *row)
{
    const uint32_t *size = wave->workgroup->size;

    for (uint32_t lane = 0; lane < wave->size; lane++) {
        row[lane] = (id[0] | id[1] << 10 | id[2] << 20) & wanted;
        if (++id[0] < size[0])
            continue;
        id[0] = 0;
        id[1] = id[1] + 1 < size[1] ? id[1] + 1 : 0;
        id[2] += id[1] == 0;
    }
}

/* A kernel gets only the axes that it asks for: in ten bits of v0 each, or in v0, v1 and v2. */
HRR_ISA_WIDE static void set_work_item_ids(struct hrr_isa_wave *wave, uint32_t last_axis)
{
    const uint32_t *size = wave->workgroup->size;
    uint32_t first = wave->index * wave->size;
    uint32_t left = size[0] * size[1] * size[2] - first;
    uint32_t wanted = last_axis < 2 ? (1U << (10 * last_axis + 10)) - 1 : UINT32_MAX;
    uint32_t id[3] = {first, 0, 0};
    uint32_t *row = hrr_isa_row(wave, 0);

    hrr_isa_set_mask(wave, HRR_ISA_EXEC, hrr_isa_low_bits(left));
    for (unsigned axis = 0; axis < 2 && id[axis] >= size[axis]; axis++) {
        id[axis + 1] = id[axis] / size[axis];
        id[axis] %= size[axis];
    }
    if (id[0] + LESSER(left, wave->size) <= size[0]) {
        uint32_t packed = (id[0] | id[1] << 10 | id[2] << 20) & wanted;

        FOR_EACH_LANE (lane, wave->size)
            row[lane] = packed + lane_numbers[lane];
    } else {
        count_work_items(wave, id, wanted, row);
    }
    if (wave->architecture->packs_work_item_ids)
        return;
    FOR_EACH_LANE (lane, wave->size) {
        hrr_isa_row(wave, 2)[lane] = row[lane] >> 20;
        hrr_isa_row(wave, 1)[lane] = hrr_isa_bits(row[lane], 19, 10);
        row[lane] = hrr_isa_bits(row[lane], 9, 0);
    }
}

HRR_ISA_INLINE void clear_rows(struct hrr_isa_wave *wave, unsigned first, unsigned count)
{
    FOR_EACH_HALF (first_lane, wave->size) {
        for (unsigned i = 0; i < LESSER(count, HRR_ISA_FIRST_ACCUMULATOR); i++) {
            uint32_t *half = hrr_isa_row(wave, first + i) + first_lane;

            for (size_t lane = 0; lane < HRR_ISA_SHORT_WAVE; lane++)
                half[lane] = 0;
        }
    }
}

HRR_ISA_WIDE static void clear_registers(struct hrr_isa_wave *wave,
                                         const struct hsa_kernel_descriptor *descriptor)
{
    enum hrr_isa_accumulators kind = wave->architecture->accumulators;
    uint32_t granule =
        kind == HRR_ISA_UNIFIED_ACCUMULATORS || wave->size == HRR_ISA_SHORT_WAVE ? 8 : 4;
    uint32_t total = granule * (hrr_isa_bits(descriptor->resources_1, 5, 0) + 1);
    uint32_t ordinary = total;
    uint32_t accumulators = kind == HRR_ISA_MATRIX_ACCUMULATORS ? total : 0;

    if (kind == HRR_ISA_UNIFIED_ACCUMULATORS) {
        ordinary = 4 * (hrr_isa_bits(descriptor->resources_3, 5, 0) + 1);
        accumulators = total > ordinary ? total - ordinary : 0;
    }
    for (size_t i = 0; i < HRR_ISA_NULL; i++)
        wave->sgprs[i] = 0;
    wave->workgroup->vgpr_count = LESSER(ordinary, HRR_ISA_FIRST_ACCUMULATOR);
    wave->workgroup->accumulator_count = LESSER(accumulators, HRR_ISA_FIRST_ACCUMULATOR);
    clear_rows(wave, 0, ordinary);
    clear_rows(wave, HRR_ISA_FIRST_ACCUMULATOR, accumulators);
}

static uint32_t initial_mode(const struct hrr_isa_wave *wave, uint32_t resources_1)
{
    if (wave->architecture->always_clamps_nan)
        resources_1 &= ~(1U << 21 | 1U << 23);
    return hrr_isa_bits(resources_1, 19, 12) |
           (hrr_isa_bit(resources_1, 21) ? HRR_ISA_MODE_CLAMP_NAN : 0) |
           (hrr_isa_bit(resources_1, 23) ? HRR_ISA_MODE_IEEE : 0) |
           (hrr_isa_bit(resources_1, 26) ? HRR_ISA_MODE_F16_SATURATES : 0);
}

static void start_wave(struct hrr_isa_workgroup *workgroup, uint32_t index,
                       const struct hsa_kernel_descriptor *descriptor, const uint32_t id[3])
{
    struct hrr_isa_wave *wave = workgroup->waves[index];
    size_t scratch_size = (size_t)workgroup->private_size * workgroup->wave_size;

    wave->workgroup = workgroup;
    wave->architecture = hrr_isa_architecture(workgroup->dispatch->program->arch);
    wave->size = workgroup->wave_size;
    wave->all_lanes = hrr_isa_low_bits(wave->size);
    wave->index = index;
    wave->state = HRR_ISA_RUNNING;
    wave->barrier = HRR_ISA_NOT_ARRIVED;
    wave->scc = false;
    wave->mode = initial_mode(wave, descriptor->resources_1);
    wave->scratch = scratch_size ? workgroup->scratch + index * scratch_size : NULL;
    wave->pc = workgroup->dispatch->kernel_object + descriptor->entry_offset +
               (workgroup->preload.words ? PRELOAD_PROLOGUE : 0);
    clear_registers(wave, descriptor);
    workgroup->preload.first_sgpr = set_user_sgprs(wave, descriptor->properties);
    set_system_sgprs(wave, descriptor->resources_2, id);
    set_work_item_ids(wave, hrr_isa_bits(descriptor->resources_2, 12, 11));
}

static struct hrr_isa_wave *create_wave(void)
{
    struct hrr_isa_wave *wave = aligned_alloc(_Alignof(struct hrr_isa_wave), sizeof *wave);

    if (wave)
        wave->zeros = (struct hrr_isa_rows){0};
    return wave;
}

bool hrr_isa_workgroup_start(struct hrr_isa_workgroup *workgroup,
                             const struct hrr_isa_dispatch *dispatch, const uint32_t id[3],
                             struct hrr_error *error)
{
    struct hsa_kernel_descriptor descriptor = {0};

    workgroup->dispatch = dispatch;
    workgroup->next_wave = 0;
    workgroup->monitor = NULL;
    workgroup->conduct = (struct hrr_isa_conduct){0};
    if (!read_descriptor(dispatch, &descriptor, error))
        return false;
    workgroup->wave_size = hrr_isa_architecture(dispatch->program->arch)->generation > 9 &&
                                   hrr_isa_bit(descriptor.properties, WANTS_SHORT_WAVES)
                               ? HRR_ISA_SHORT_WAVE
                               : HRR_ISA_LANES;
    if (!set_shape(workgroup, id, error) || !set_segments(workgroup, &descriptor, error))
        return false;
    workgroup->preload.words = hrr_isa_bits(descriptor.kernarg_preload, 6, 0);
    workgroup->preload.offset = 4 * hrr_isa_bits(descriptor.kernarg_preload, 15, 7);
    if (workgroup->preload.words > hrr_isa_bits(descriptor.resources_2, 5, 1))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the kernel preloads %u words of arguments into fewer registers",
                        workgroup->preload.words);

    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        if (!workgroup->waves[i])
            workgroup->waves[i] = create_wave();
        if (!workgroup->waves[i])
            return hrr_fail_memory(error);
        start_wave(workgroup, i, &descriptor, id);
    }
    return true;
}

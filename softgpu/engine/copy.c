/* The copy engine. Every copy is a box of rows, and a plain one has a single row. */
#include "softgpu/abi/copy.h"

#include "softgpu/answer.h"
#include "softgpu/config.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/service.h"
#include "softgpu/memory/managed.h"

#include <stdlib.h>

#define FIRST_ENGINE 1
#define BOTH_ENGINES 3

struct box {
    struct hsa_pitched target;
    struct hsa_pitched source;
    uint64_t width;
    uint32_t rows;
    uint32_t slices;
};

struct copy {
    struct hrr_job job;
    struct box box;
    struct hrr_signal *completion;
    uint32_t dependency_count; /* not yet waited for */
    struct hrr_signal *dependencies[];
};

static uint64_t row_address(const struct hsa_pitched *side, uint32_t row, uint32_t slice)
{
    return side->address + row * side->row_pitch + slice * side->slice_pitch;
}

static void copy_box(const struct box *box)
{
    struct hrr_view view;
    bool succeeded = true;

    hrr_view_open(&view, HRR_VIEWER_COPY, NULL);
    for (uint32_t slice = 0; succeeded && slice < box->slices; slice++) {
        for (uint32_t row = 0; succeeded && row < box->rows; row++)
            succeeded = hrr_view_copy(&view, row_address(&box->target, row, slice),
                                      row_address(&box->source, row, slice), box->width);
    }
    hrr_view_close(&view);
    if (!succeeded)
        hrr_fault_in_copy(&view.refusal);
}

/* Dependencies are watched one at a time, so a copy that waits holds up no other. */
static void watch_next(struct copy *copy)
{
    struct hrr_signal *next =
        copy->dependency_count ? copy->dependencies[--copy->dependency_count] : NULL;

    copy->job.watch.condition = hrr_condition_done(next);
    hrr_job_submit(&copy->job);
}

static void run(struct hrr_job *job)
{
    struct copy *copy = (struct copy *)job;
    uint64_t start_time = hrr_now();

    if (copy->dependency_count > 0) {
        watch_next(copy);
        return;
    }
    hrr_sleep_us(hrr_softgpu.delay_us);
    copy_box(&copy->box);
    hrr_signal_complete(copy->completion, start_time);
    free(copy);
}

static enum hsa_status submit(const struct box *box, uint32_t dependency_count,
                              struct hrr_signal *const *dependencies, struct hrr_signal *completion)
{
    struct copy *copy = malloc(sizeof(*copy) + dependency_count * sizeof(*copy->dependencies));

    if (!copy)
        return HSA_OUT_OF_RESOURCES;
    *copy = (struct copy){
        .job = {.run = run, .service = &hrr_copy_service}, .box = *box, .completion = completion};
    for (uint32_t i = 0; i < dependency_count; i++) {
        struct hrr_condition done = hrr_condition_done(dependencies[i]);

        if (!hrr_condition_holds(&done))
            copy->dependencies[copy->dependency_count++] = dependencies[i];
    }
    if (hrr_softgpu.inline_packets && copy->dependency_count == 0)
        run(&copy->job);
    else
        watch_next(copy);
    return HSA_OK;
}

static struct box plain_box(uint64_t target, uint64_t source, size_t size)
{
    return (struct box){{.address = target}, {.address = source}, size, 1, 1};
}

enum hsa_status hsa_memory_copy(uint64_t target, uint64_t source, size_t size)
{
    struct box box = plain_box(target, source, size);

    if (!target || !source)
        return HSA_BAD_ARGUMENT;
    copy_box(&box);
    return HSA_OK;
}

enum hsa_status
hsa_amd_memory_async_copy(uint64_t target, struct hrr_agent *target_agent HSA_UNUSED,
                          uint64_t source, struct hrr_agent *source_agent HSA_UNUSED, size_t size,
                          uint32_t dependency_count, struct hrr_signal *const *dependencies,
                          struct hrr_signal *completion)
{
    struct box box = plain_box(target, source, size);

    if (!target || !source)
        return HSA_BAD_ARGUMENT;
    return submit(&box, dependency_count, dependencies, completion);
}

enum hsa_status hsa_amd_memory_async_copy_on_engine(uint64_t target, struct hrr_agent *target_agent,
                                                    uint64_t source, struct hrr_agent *source_agent,
                                                    size_t size, uint32_t dependency_count,
                                                    struct hrr_signal *const *dependencies,
                                                    struct hrr_signal *completion,
                                                    uint32_t engine HSA_UNUSED,
                                                    bool insist HSA_UNUSED)
{
    return hsa_amd_memory_async_copy(target, target_agent, source, source_agent, size,
                                     dependency_count, dependencies, completion);
}

static struct hsa_pitched moved_by(const struct hsa_pitched *side, const struct hsa_dim3 *offset)
{
    return (struct hsa_pitched){row_address(side, offset->y, offset->z) + offset->x,
                                side->row_pitch, side->slice_pitch};
}

enum hsa_status hsa_amd_memory_async_copy_rect(
    const struct hsa_pitched *target, const struct hsa_dim3 *target_offset,
    const struct hsa_pitched *source, const struct hsa_dim3 *source_offset,
    const struct hsa_dim3 *extent, struct hrr_agent *agent HSA_UNUSED,
    uint32_t direction HSA_UNUSED, uint32_t dependency_count,
    struct hrr_signal *const *dependencies, struct hrr_signal *completion)
{
    struct box box = {moved_by(target, target_offset), moved_by(source, source_offset), extent->x,
                      extent->y, extent->z};

    return submit(&box, dependency_count, dependencies, completion);
}

enum hsa_status hsa_amd_svm_prefetch_async(uint64_t address, size_t size, struct hrr_agent *agent,
                                           uint32_t dependency_count,
                                           struct hrr_signal *const *dependencies,
                                           struct hrr_signal *completion)
{
    if (!hrr_managed_note_prefetch(address, size, agent))
        return HSA_BAD_ARGUMENT;
    return submit(&(struct box){0}, dependency_count, dependencies, completion);
}

enum hsa_status hsa_amd_memory_copy_engine_status(struct hrr_agent *target_agent HSA_UNUSED,
                                                  struct hrr_agent *source_agent HSA_UNUSED,
                                                  uint32_t *engines)
{
    return hrr_answer_u32(engines, BOTH_ENGINES);
}

enum hsa_status hsa_amd_memory_get_preferred_copy_engine(struct hrr_agent *target_agent HSA_UNUSED,
                                                         struct hrr_agent *source_agent HSA_UNUSED,
                                                         uint32_t *engines)
{
    return hrr_answer_u32(engines, FIRST_ENGINE);
}

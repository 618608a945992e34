#include "softgpu/check/whereabouts.h"

#include "common/map.h"
#include "softgpu/isa/program.h"
#include "softgpu/isa/wave.h"

#include <stdlib.h>

/* A slice may end at once, at an atomic or a sleep. */
#define ENOUGH_SLICES 64
#define ENOUGH_INSTRUCTIONS 20000

/* The process is about to be ended, so there is one answer, about the first workgroup to hear. */
static struct {
    const _Atomic bool *is_asked;
    void (*report)(const struct hrr_gpu_whereabouts *found, void *context);
    void *context;
    struct hrr_isa_workgroup *_Atomic chosen;
    struct hrr_map addresses;
    unsigned slices;
    uint64_t instructions;
} request;

void hrr_whereabouts_on_request(const _Atomic bool *is_asked,
                                void (*report)(const struct hrr_gpu_whereabouts *found,
                                               void *context),
                                void *context)
{
    request.report = report;
    request.context = context;
    request.is_asked = is_asked;
}

static void note_instruction(uint64_t pc)
{
    request.instructions += hrr_map_insert(&request.addresses, pc) != NULL;
}

static void answer(const struct hrr_isa_workgroup *workgroup, const char *kernel,
                   const uint32_t id[3])
{
    struct hrr_gpu_whereabouts found = {
        kernel, {id[0], id[1], id[2]}, .wave_count = workgroup->wave_count};

    for (uint32_t i = 0; i < workgroup->wave_count; i++) {
        const struct hrr_isa_wave *wave = workgroup->waves[i];

        found.ended += wave->state == HRR_ISA_ENDED;
        if (wave->state == HRR_ISA_AT_BARRIER || wave->state == HRR_ISA_AT_GLOBAL_BARRIER) {
            found.at_barrier++;
            note_instruction(wave->pc - sizeof(uint32_t));
        }
    }

    uint64_t *offsets = calloc(request.addresses.count + 1, sizeof *offsets);
    for (const struct hrr_map_entry *entry = NULL;
         offsets && (entry = hrr_map_next(&request.addresses, entry));)
        offsets[found.offset_count++] = entry->key - workgroup->dispatch->program->address;
    found.code_offsets = offsets;
    request.report(&found, request.context);
    free(offsets);
}

enum hrr_isa_status hrr_whereabouts_run(struct hrr_isa_workgroup *workgroup, uint32_t slice,
                                        struct hrr_isa_fault *fault, const char *kernel,
                                        const uint32_t id[3])
{
    struct hrr_isa_workgroup *chosen = NULL;

    if (!request.is_asked || !*request.is_asked ||
        (!atomic_compare_exchange_strong(&request.chosen, &chosen, workgroup) &&
         chosen != workgroup) ||
        request.slices == ENOUGH_SLICES)
        return hrr_isa_workgroup_run(workgroup, slice, fault);

    workgroup->trace = note_instruction;
    enum hrr_isa_status status = hrr_isa_workgroup_run(workgroup, slice, fault);
    workgroup->trace = NULL;
    if (++request.slices == ENOUGH_SLICES || request.instructions >= ENOUGH_INSTRUCTIONS ||
        status == HRR_ISA_DONE) {
        request.slices = ENOUGH_SLICES;
        answer(workgroup, kernel, id);
    }
    return status;
}

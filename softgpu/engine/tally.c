#include "softgpu/engine/tally.h"

static _Atomic uint64_t dispatches;
static _Atomic uint64_t host_fences;

void hrr_tally_dispatch(void)
{
    dispatches++;
}

void hrr_tally_contacts(const struct hrr_isa_contacts *contacts)
{
    if (contacts->host_fences)
        host_fences += contacts->host_fences;
}

struct hrr_gpu_counts hrr_tally_counts(void)
{
    return (struct hrr_gpu_counts){.dispatches = dispatches, .host_fences = host_fences};
}

#include "playback/supervisor/suspicion.h"

#include "common/arithmetic.h"

bool hrr_run_is_suspect(const struct hrr_run *run)
{
    return run->report->store->sections[HRR_SECTION_SUSPECT].count > 0;
}

bool hrr_run_differs(const struct hrr_run *run)
{
    const struct hrr_stored_section *sections = run->report->store->sections;

    return sections[HRR_SECTION_MISMATCH].count > 0 || sections[HRR_SECTION_DIVERGENCE].count > 0;
}

/* A finding with no call was made after the last one. */
static uint64_t first_index(const struct hrr_report_store *store, enum hrr_section section)
{
    uint64_t first = HRR_NO_CALL;

    for (size_t i = 0; i < store->sections[section].count; i++)
        first = hrr_lesser(first, store->findings[section][i].index);
    return first;
}

static void add_doubt(struct hrr_report_store *store, const struct hrr_stored_finding *suspicion)
{
    struct hrr_stored_section *doubts = &store->sections[HRR_SECTION_DOUBT];

    if (doubts->count < HRR_REPORT_FINDINGS)
        store->findings[HRR_SECTION_DOUBT][doubts->count++] = *suspicion;
    else
        doubts->omitted++;
}

void hrr_suspicion_weigh(struct hrr_run *run, const struct hrr_run *source)
{
    struct hrr_report_store *store = run->report->store;
    const struct hrr_report_store *suspected = source->report->store;
    uint64_t first = hrr_lesser(first_index(store, HRR_SECTION_MISMATCH),
                                first_index(store, HRR_SECTION_DIVERGENCE));

    if (!hrr_run_differs(run))
        return;
    for (size_t i = 0; i < suspected->sections[HRR_SECTION_SUSPECT].count; i++) {
        const struct hrr_stored_finding *suspicion = &suspected->findings[HRR_SECTION_SUSPECT][i];

        /* The calls of two processes have no common order. */
        if (source != run || suspicion->index == HRR_NO_CALL || suspicion->index <= first) {
            add_doubt(store, suspicion);
            run->is_excused = true;
        }
    }
}

void hrr_suspicion_clear(struct hrr_run *run)
{
    run->report->store->sections[HRR_SECTION_SUSPECT] = (struct hrr_stored_section){0};
}

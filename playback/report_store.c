#include "playback/report_store.h"

#include "common/arithmetic.h"
#include "playback/shared_memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

struct hrr_report *hrr_report_open(int descriptor, struct hrr_error *error)
{
    struct hrr_report *report = calloc(1, sizeof *report);

    if (!report) {
        hrr_fail_memory(error);
        return NULL;
    }
    report->store = hrr_shared_memory_map(descriptor, sizeof *report->store, error);
    if (!report->store) {
        free(report);
        return NULL;
    }
    pthread_mutex_init(&report->lock, NULL);
    return report;
}

void hrr_report_close(struct hrr_report *report)
{
    if (!report)
        return;
    munmap(report->store, sizeof *report->store);
    pthread_mutex_destroy(&report->lock);
    free(report);
}

static void seal_finding(struct hrr_stored_finding *finding)
{
    END_TEXT(finding->api);
    END_TEXT(finding->text);
    finding->detail_count = hrr_lesser(finding->detail_count, HRR_REPORT_DETAILS);
    for (size_t i = 0; i < finding->detail_count; i++) {
        END_TEXT(finding->details[i].key);
        END_TEXT(finding->details[i].text);
    }
}

void hrr_report_seal(struct hrr_report *report)
{
    struct hrr_report_store *store = report->store;
    struct hrr_witness *witness = &store->testimony.witness;

    END_TEXT(store->device);
    END_TEXT(witness->with_atomics);
    END_TEXT(witness->with_clock);
    witness->count = (uint32_t)hrr_lesser(witness->count, HRR_WITNESS_BYTES);
    END_TEXT(store->progress.running.kernel);
    END_TEXT(store->progress.running.waves);
    END_TEXT(store->progress.running.source);
    for (size_t section = 0; section < HRR_SECTION_COUNT; section++) {
        size_t count = hrr_lesser(store->sections[section].count, HRR_REPORT_FINDINGS);

        store->sections[section].count = count;
        for (size_t i = 0; i < count; i++)
            seal_finding(&store->findings[section][i]);
    }
    store->timing_count = hrr_lesser(store->timing_count, HRR_REPORT_TIMINGS);
    for (size_t i = 0; i < store->timing_count; i++) {
        END_TEXT(store->timings[i].kernel);
        END_TEXT(store->timings[i].range);
    }
}

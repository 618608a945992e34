#include "playback/supervisor/ranges.h"

#include "common/map.h"
#include "model/ranges.h"

#include <stdio.h>
#include <string.h>

static void add_to_finding(struct hrr_stored_finding *finding, const char *ranges)
{
    size_t length = strlen(finding->text);

    snprintf(finding->text + length, sizeof finding->text - length, "; in the range '%s'", ranges);
    if (finding->detail_count == HRR_REPORT_DETAILS)
        return;

    struct hrr_stored_detail *detail = &finding->details[finding->detail_count++];
    *detail = (struct hrr_stored_detail){.key = "range", .has_text = true};
    snprintf(detail->text, sizeof detail->text, "%s", ranges);
}

/* A fault that only a later call met names the launch apart. */
static uint64_t call_of(const struct hrr_stored_finding *finding)
{
    for (size_t i = 0; i < finding->detail_count; i++) {
        if (strcmp(finding->details[i].key, "launch") == 0)
            return finding->details[i].number;
    }
    return finding->index;
}

static void add_to_all(struct hrr_report_store *store, const struct hrr_call *call)
{
    struct hrr_buffer ranges = {0};

    hrr_call_append_ranges(call, &ranges);
    for (size_t section = 0; ranges.size && section < HRR_SECTION_COUNT; section++) {
        for (size_t i = 0; i < store->sections[section].count; i++) {
            if (call_of(&store->findings[section][i]) == call->index)
                add_to_finding(&store->findings[section][i], hrr_buffer_text(&ranges));
        }
    }
    hrr_buffer_free(&ranges);
}

/* A finding stands without its ranges, so a failure here is passed over. */
void hrr_ranges_add_to_findings(const struct hrr_run *run)
{
    struct hrr_report_store *store = run->report->store;
    struct hrr_map wanted = {0};
    const struct hrr_call *call;

    if (!hrr_note_next(run->process, HRR_RANGE, NULL))
        return;
    for (size_t section = 0; section < HRR_SECTION_COUNT; section++) {
        for (size_t i = 0; i < store->sections[section].count; i++) {
            uint64_t index = call_of(&store->findings[section][i]);

            if (index != HRR_NO_CALL && !hrr_map_insert(&wanted, index))
                break;
        }
    }

    struct hrr_reader *reader = hrr_reader_open(run->process, NULL);
    while (wanted.count && reader && hrr_reader_skim(reader, &call, NULL) && call) {
        if (hrr_map_remove(&wanted, call->index) && hrr_reader_decode(reader, NULL))
            add_to_all(store, call);
    }
    hrr_reader_close(reader);
    hrr_map_free(&wanted);
}

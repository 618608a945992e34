#include "playback/report.h"

#include "common/arithmetic.h"
#include "playback/report_store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

static struct hrr_stored_finding *find_equal(struct hrr_report_store *store,
                                             const struct hrr_finding *finding)
{
    const char *api = finding->api ? finding->api : "";

    for (size_t i = 0; i < store->sections[finding->section].count; i++) {
        struct hrr_stored_finding *stored = &store->findings[finding->section][i];

        if (finding->place ? stored->place == finding->place
                           : strncmp(stored->api, api, sizeof stored->api - 1) == 0 &&
                                 strncmp(stored->text, finding->text, sizeof stored->text - 1) == 0)
            return stored;
    }
    return NULL;
}

static void store_finding(struct hrr_stored_finding *stored, const struct hrr_finding *finding)
{
    stored->index = finding->index;
    stored->node = finding->node;
    stored->place = finding->place;
    stored->repeats = 1;
    COPY_TEXT(stored->api, finding->api ? finding->api : "");
    COPY_TEXT(stored->text, finding->text);
    stored->detail_count = hrr_lesser(finding->detail_count, HRR_REPORT_DETAILS);
    for (size_t i = 0; i < stored->detail_count; i++) {
        const struct hrr_detail *detail = &finding->details[i];

        COPY_TEXT(stored->details[i].key, detail->key);
        COPY_TEXT(stored->details[i].text, detail->text ? detail->text : "");
        stored->details[i].has_text = detail->text != NULL;
        stored->details[i].number = detail->number;
    }
}

static bool stops_replay(const struct hrr_report *report, enum hrr_section section)
{
    return section == HRR_SECTION_ERROR || section == HRR_SECTION_FAULT ||
           (section == HRR_SECTION_REFUSAL && !report->continue_on_error);
}

bool hrr_report_add(struct hrr_report *report, const struct hrr_finding *finding)
{
    struct hrr_stored_section *section = &report->store->sections[finding->section];
    struct hrr_stored_finding *equal;
    bool is_new;

    pthread_mutex_lock(&report->lock);
    equal = find_equal(report->store, finding);
    is_new = !equal && section->count < HRR_REPORT_FINDINGS;
    if (is_new) {
        store_finding(&report->store->findings[finding->section][section->count], finding);
        section->count++;
    } else if (equal) {
        equal->repeats++;
        if (finding->index < equal->index) {
            equal->index = finding->index;
            equal->node = finding->node;
        }
    } else {
        section->omitted++;
    }
    pthread_mutex_unlock(&report->lock);
    if (!finding->is_survivable && stops_replay(report, finding->section))
        hrr_report_stop(report);
    return is_new;
}

void hrr_report_note(struct hrr_report *report, enum hrr_section section, const char *format, ...)
{
    char text[sizeof report->store->findings[0][0].text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hrr_report_add(report,
                   &(struct hrr_finding){.section = section, .index = HRR_NO_CALL, .text = text});
}

void hrr_report_check(struct hrr_report *report, bool passed, uint64_t bytes)
{
    atomic_fetch_add(passed ? &report->store->checks_passed : &report->store->checks_failed, 1);
    report->store->checked_bytes += bytes;
}

void hrr_report_supplied(struct hrr_report *report, uint64_t bytes)
{
    report->store->supplied_bytes += bytes;
}

const struct hrr_pass *hrr_report_pass(const struct hrr_report *report)
{
    return &report->store->assignment.pass;
}

void hrr_report_ask_again(struct hrr_report *report)
{
    report->store->asks_again = true;
}

void hrr_report_timing(struct hrr_report *report, const struct hrr_timing *timing)
{
    struct hrr_report_store *store = report->store;
    bool has_room;

    pthread_mutex_lock(&report->lock);
    has_room = store->timing_count < HRR_REPORT_TIMINGS;
    if (has_room) {
        struct hrr_stored_timing *row = &store->timings[store->timing_count];

        COPY_TEXT(row->kernel, timing->kernel);
        COPY_TEXT(row->range, timing->range);
        row->count = timing->count;
        row->total_ms = timing->total_ms;
        row->median_ms = timing->median_ms;
        store->timing_count++;
    }
    pthread_mutex_unlock(&report->lock);
    if (!has_room)
        hrr_report_note(report, HRR_SECTION_NOTE,
                        "the table of times holds only %d kernels: choose with --kernel-filter",
                        HRR_REPORT_TIMINGS);
}

void hrr_report_stop(struct hrr_report *report)
{
    report->store->stopped = true;
}

bool hrr_report_stopped(const struct hrr_report *report)
{
    return report->store->stopped;
}

#include "archive/notes.h"
#include "common/escape.h"
#include "model/api/version.h"
#include "playback/supervisor/summary.h"
#include "playback/supervisor/verdict.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const char *const outcome_keys[HRR_OUTCOME_COUNT] = {
    [HRR_OUTCOME_REPLAYED] = "replayed", [HRR_OUTCOME_STUBBED] = "stubbed",
    [HRR_OUTCOME_SKIPPED] = "skipped",   [HRR_OUTCOME_DROPPED] = "dropped",
    [HRR_OUTCOME_REFUSED] = "refused",   [HRR_OUTCOME_DIVERGED] = "diverged",
};

/* Jansson takes NULL for any value, and then fails, so one check at the end is enough. */
struct builder {
    const struct hrr_job *job;
    json_t *root;
    bool failed;
};

static void set(struct builder *builder, json_t *object, const char *key, json_t *value)
{
    builder->failed |= json_object_set_new(object, key, value) != 0;
}

static void append(struct builder *builder, const char *key, json_t *value)
{
    builder->failed |= json_array_append_new(json_object_get(builder->root, key), value) != 0;
}

static json_t *number(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

/* Text from an archive need not be UTF-8. */
static json_t *text(const char *bytes)
{
    struct hrr_buffer quoted = {0};
    json_t *string = NULL;

    if (hrr_buffer_append_json_string(&quoted, bytes, strlen(bytes)))
        string = json_loads(hrr_buffer_text(&quoted), JSON_DECODE_ANY, NULL);
    hrr_buffer_free(&quoted);
    return string;
}

static json_t *pid_of(const struct hrr_run *run)
{
    return number(hrr_process_info(run->process)->pid);
}

static json_t *describe_totals(const struct hrr_run *runs, size_t count)
{
    struct hrr_totals totals = hrr_totals_of(runs, count);

    return json_pack("{ss so so so s{so so so} so}", "verdict", hrr_verdicts[totals.verdict].name,
                     "calls", number(totals.calls), "recorded_calls", number(totals.recorded_calls),
                     "launches", number(totals.launches), "checks", "passed",
                     number(totals.checks_passed), "failed", number(totals.checks_failed), "bytes",
                     number(totals.checked_bytes), "supplied_bytes", number(totals.supplied_bytes));
}

static json_t *describe_finding(struct builder *builder, const struct hrr_run *run, size_t section,
                                const struct hrr_stored_finding *finding)
{
    json_t *object = json_object();

    set(builder, object, "pid", pid_of(run));
    set(builder, object, "index",
        finding->index == HRR_NO_CALL ? json_null() : number(finding->index));
    if (finding->node != HRR_NO_NODE)
        set(builder, object, "node", number(finding->node));
    set(builder, object, "api", text(finding->api));
    set(builder, object, section == HRR_SECTION_REFUSAL ? "reason" : "text", text(finding->text));
    set(builder, object, "count", number(finding->repeats));
    for (size_t i = 0; i < finding->detail_count; i++) {
        const struct hrr_stored_detail *detail = &finding->details[i];

        set(builder, object, detail->key,
            detail->has_text ? text(detail->text) : number(detail->number));
    }
    return object;
}

static void add_findings(struct builder *builder, const struct hrr_run *run, size_t section)
{
    const struct hrr_report_store *store = run->report->store;

    for (size_t i = 0; i < store->sections[section].count; i++) {
        const struct hrr_stored_finding *finding = &store->findings[section][i];

        if (hrr_sections[section].key)
            append(builder, hrr_sections[section].key,
                   describe_finding(builder, run, section, finding));
        if (hrr_sections[section].is_caveat)
            append(builder, "caveats", text(hrr_finding_format(finding).text));
    }
}

static void add_timings(struct builder *builder, const struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;
    double sum = hrr_timings_sort(run);

    for (size_t i = 0; i < store->timing_count; i++) {
        const struct hrr_stored_timing *row = &store->timings[i];

        append(builder, "timing",
               json_pack("{so so so so sf sf sf}", "pid", pid_of(run), "kernel", text(row->kernel),
                         "range", text(row->range), "count", number(row->count), "total_ms",
                         row->total_ms, "median_ms", row->median_ms, "share",
                         sum > 0 ? row->total_ms / sum : 0.0));
    }
}

static void add_process(struct builder *builder, const struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;
    const struct hrr_value *note = hrr_note_next(run->process, "process", NULL);
    json_t *object = describe_totals(run, 1);
    uint64_t omitted = 0;

    for (size_t section = 0; section < HRR_SECTION_COUNT; section++) {
        add_findings(builder, run, section);
        omitted += store->sections[section].omitted;
    }
    add_timings(builder, run);
    set(builder, object, "pid", pid_of(run));
    set(builder, object, "program", text(hrr_note_text(note, "program")));
    if (hrr_value_find(note, "rank"))
        set(builder, object, "rank", number(hrr_note_number(note, "rank")));
    set(builder, object, "complete", json_boolean(hrr_process_info(run->process)->complete));
    set(builder, object, "runtime",
        store->runtime_version ? text(hrr_version_name(store->runtime_version).text) : json_null());
    set(builder, object, "device", *store->device ? text(store->device) : json_null());
    set(builder, object, "findings_omitted", number(omitted));
    append(builder, "processes", object);
}

static json_t *describe_apis(struct builder *builder)
{
    json_t *apis = json_object();

    for (size_t function = 0; function < HRR_API_COUNT; function++) {
        const char *name = hrr_functions[function].name;

        for (size_t outcome = 0; outcome < HRR_OUTCOME_COUNT; outcome++) {
            uint64_t count = 0;

            for (size_t i = 0; i < builder->job->run_count; i++)
                count += builder->job->runs[i].report->store->progress.outcomes[function][outcome];
            if (count > 0 && !json_object_get(apis, name))
                set(builder, apis, name, json_object());
            if (count > 0)
                set(builder, json_object_get(apis, name), outcome_keys[outcome], number(count));
        }
    }
    return apis;
}

bool hrr_summary_print_json(const struct hrr_job *job, struct hrr_error *error)
{
    struct builder builder = {.job = job, .root = describe_totals(job->runs, job->run_count)};

    set(&builder, builder.root, "softgpu", json_boolean(job->softgpu));
    set(&builder, builder.root, "caveats", json_array());
    for (size_t section = 0; section < HRR_SECTION_COUNT; section++) {
        if (hrr_sections[section].key)
            set(&builder, builder.root, hrr_sections[section].key, json_array());
    }
    set(&builder, builder.root, "timing", json_array());
    set(&builder, builder.root, "processes", json_array());
    for (size_t i = 0; i < job->run_count; i++)
        add_process(&builder, &job->runs[i]);
    set(&builder, builder.root, "apis", describe_apis(&builder));
    if (!builder.failed) {
        json_dumpf(builder.root, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
        putchar('\n');
    }
    json_decref(builder.root);
    return !builder.failed || hrr_fail_memory(error);
}

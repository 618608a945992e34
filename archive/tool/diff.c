#include "archive/notes.h"
#include "archive/tool/show.h"
#include "archive/tool/survey.h"
#include "archive/tool/twins.h"
#include "common/log.h"
#include "common/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each pair of threads costs a pass, so the earliest difference is sought among this many. */
enum {
    DIFFERENCES_WEIGHED = 8
};

struct diffed_run {
    const char *path;
    struct hrr_archive *archive;
    struct hrr_process *process;
    struct hrr_steps steps;
    struct hrr_diff_step step;
};

struct diff {
    const struct hrr_request *request;
    struct diffed_run runs[2];
    struct hrr_buffer cause;  /* of the difference in hand; empty for none */
    struct hrr_buffer report; /* of the earliest one */
    uint64_t reported_index;
    bool found_results;     /* for --data */
    struct hrr_error doubt; /* why runs with no difference may still not be the same */
};

static void explain_bytes(struct diff *diff, const struct hrr_comparison *comparison)
{
    const struct hrr_diff_step *step = &diff->runs[0].step;
    enum hrr_element_type type = diff->request->tolerance.type;
    size_t element = hrr_element_size(type);

    hrr_buffer_append_text(&diff->cause, "the ");
    hrr_show_text(&diff->cause, step->name);
    hrr_buffer_printf(&diff->cause, " differs at byte %s, ",
                      hrr_number_format(comparison->first_offset).text);
    if (type == HRR_ELEMENT_BYTE)
        hrr_buffer_printf(&diff->cause, "0x%02x against 0x%02x", (unsigned)comparison->expected,
                          (unsigned)comparison->actual);
    else
        hrr_buffer_printf(&diff->cause, "%.9g against %.9g", comparison->expected,
                          comparison->actual);
    hrr_buffer_printf(&diff->cause, " (%s of %s %s)",
                      hrr_number_format(comparison->mismatches).text,
                      hrr_number_format((step->payload->size + element - 1) / element).text,
                      type == HRR_ELEMENT_BYTE ? "bytes" : "numbers");
}

/* Makes pointers to the same places equal. */
static void align_pointers(const struct diff *diff, const uint8_t *first, uint8_t *second,
                           size_t size)
{
    uint64_t words[2];

    for (size_t offset = 0; offset + sizeof *words <= size; offset += sizeof *words) {
        memcpy(&words[0], first + offset, sizeof *words);
        memcpy(&words[1], second + offset, sizeof *words);
        if (words[0] != words[1] && hrr_steps_neutral_word(&diff->runs[0].steps, words[0]) ==
                                        hrr_steps_neutral_word(&diff->runs[1].steps, words[1]))
            memcpy(second + offset, &words[0], sizeof *words);
    }
}

/* Both are read even if their hashes agree, so that a damaged one is never called the same. */
static bool compare_payloads(struct diff *diff, struct hrr_error *error)
{
    const struct diffed_run *runs = diff->runs;
    size_t size = runs[0].step.payload->size;
    uint8_t *first = hrr_payload_load(runs[0].process, runs[0].step.payload, error);
    uint8_t *second = first ? hrr_payload_load(runs[1].process, runs[1].step.payload, error) : NULL;
    struct hrr_comparison comparison;
    bool ok = second != NULL;

    if (ok && memcmp(first, second, size) != 0) {
        align_pointers(diff, first, second, size);
        if (!hrr_tolerance_compare(&diff->request->tolerance, first, second, size, &comparison))
            explain_bytes(diff, &comparison);
        else if (comparison.ambiguous > 0)
            hrr_fail(&diff->doubt, HRR_ERROR_UNSUPPORTED, HRR_AMBIGUITY_TEXT);
    }
    free(first);
    free(second);
    return ok;
}

static bool compare_steps(struct diff *diff, struct hrr_error *error)
{
    const struct hrr_diff_step *first = &diff->runs[0].step, *second = &diff->runs[1].step;

    if (!first->call || !second->call) {
        if (first->call || second->call)
            hrr_buffer_printf(&diff->cause, "one run has a further %s",
                              first->payload || second->payload ? "payload" : "call");
        return true;
    }
    if (!hrr_hash_equal(first->hash, second->hash)) {
        hrr_buffer_append_text(&diff->cause, first->payload || second->payload
                                                 ? "the calls move different amounts of data"
                                                 : "the calls differ");
        return true;
    }
    return !first->payload || compare_payloads(diff, error);
}

static void begin_side(struct diff *diff, size_t side)
{
    const struct diffed_run *run = &diff->runs[side];

    hrr_buffer_append_text(&diff->report, side == 0 ? "< " : "> ");
    hrr_show_text(&diff->report, run->path);
    if (hrr_archive_info(run->archive)->process_count > 1)
        hrr_buffer_printf(&diff->report, " [pid %" PRIu32 "]", hrr_process_info(run->process)->pid);
    hrr_buffer_append_text(&diff->report, ": ");
}

static void report_steps(struct diff *diff)
{
    const struct hrr_call *first = diff->runs[0].step.call;
    uint64_t index = first ? first->index : UINT64_MAX;

    if (diff->report.size > 0 && index >= diff->reported_index)
        return;
    diff->reported_index = index;
    hrr_buffer_clear(&diff->report);
    hrr_buffer_printf(&diff->report, "%s\n", hrr_buffer_text(&diff->cause));
    for (size_t side = 0; side < 2; side++) {
        const struct diffed_run *run = &diff->runs[side];
        const struct hrr_call *call = run->step.call;
        struct hrr_show show = {&diff->report, run->process, &run->steps.places, false, {0}};

        begin_side(diff, side);
        if (call) {
            hrr_buffer_printf(&diff->report, "%" PRIu64 " [t%" PRIu32 "] ", call->index,
                              call->thread);
            hrr_show_call(&show, call);
        }
        hrr_buffer_append_text(&diff->report, call ? "\n" : "nothing more\n");
    }
}

static bool lacks_later_calls(const struct diffed_run *run)
{
    const struct hrr_process_info *info = hrr_process_info(run->process);

    return info->stop_reason || info->live;
}

/* What follows in the other run is then no difference. */
static bool has_reached_cut(const struct diffed_run *run)
{
    return lacks_later_calls(run) && (!run->step.call || !run->step.call->returned);
}

static bool compare_twins(struct diff *diff, struct hrr_twins twins,
                          struct hrr_steps_options options, struct hrr_error *error)
{
    struct diffed_run *runs = diff->runs;
    bool ok = true;

    hrr_buffer_clear(&diff->cause);
    for (size_t side = 0; side < 2; side++) {
        options.thread = twins.threads[side];
        ok = hrr_steps_open(&runs[side].steps, runs[side].process, options, error) && ok;
    }
    while (ok && diff->cause.size == 0) {
        ok = hrr_steps_next(&runs[0].steps, &runs[0].step, error) &&
             hrr_steps_next(&runs[1].steps, &runs[1].step, error);
        if (!ok || has_reached_cut(&runs[0]) || has_reached_cut(&runs[1]))
            break;
        ok = compare_steps(diff, error) && (!diff->cause.failed || hrr_fail_memory(error));
        if (!runs[0].step.call)
            break;
    }
    if (ok && diff->cause.size > 0)
        report_steps(diff);
    hrr_steps_close(&runs[0].steps);
    hrr_steps_close(&runs[1].steps);
    return ok;
}

static void compare_endings(struct diff *diff)
{
    const struct hrr_process_info *infos[] = {hrr_process_info(diff->runs[0].process),
                                              hrr_process_info(diff->runs[1].process)};

    if (infos[0]->ending == HRR_ENDING_UNKNOWN || infos[1]->ending == HRR_ENDING_UNKNOWN ||
        (infos[0]->ending == infos[1]->ending && infos[0]->ending_code == infos[1]->ending_code))
        return;
    hrr_buffer_append_text(&diff->report, "the calls are the same, but the runs end differently\n");
    for (size_t side = 0; side < 2; side++) {
        begin_side(diff, side);
        hrr_buffer_printf(&diff->report, "%s %d\n",
                          infos[side]->ending == HRR_ENDING_EXITED ? "exit status" : "signal",
                          infos[side]->ending_code);
    }
}

static void note_cut(struct diff *diff, const struct diffed_run *run)
{
    const struct hrr_process_info *info = hrr_process_info(run->process);

    if (lacks_later_calls(run))
        hrr_fail(&diff->doubt, HRR_ERROR_NOT_FOUND,
                 "%s lacks the later calls of process %" PRIu32 ", since %s", run->path, info->pid,
                 info->stop_reason ? info->stop_reason : "it is still being recorded");
}

static bool look_for_results(struct diff *diff, struct hrr_steps_options options,
                             struct hrr_error *error)
{
    struct diffed_run *run = &diff->runs[0];
    bool ok = hrr_steps_open(&run->steps, run->process, options, error) &&
              hrr_steps_next(&run->steps, &run->step, error);

    diff->found_results = ok && run->step.payload;
    hrr_steps_close(&run->steps);
    return ok;
}

static bool compare_processes(struct diff *diff, struct hrr_error *error)
{
    const struct hrr_process *const processes[] = {diff->runs[0].process, diff->runs[1].process};
    struct hrr_steps_options options = {diff->request->data, true, HRR_ANY};
    struct hrr_twin_list twins = {0};
    uint32_t thread_counts[2] = {0};
    size_t differences = 0;
    bool ok = true;

    for (size_t side = 0; ok && side < 2; side++) {
        struct hrr_survey survey;

        note_cut(diff, &diff->runs[side]);
        ok = hrr_survey_take(&survey, diff->request, processes[side], NULL, error);
        thread_counts[side] = survey.threads;
        options.host_results &= survey.uncertain_writes == 0;
        hrr_survey_free(&survey);
    }
    if (ok && !options.host_results)
        hrr_fail(&diff->doubt, HRR_ERROR_NOT_FOUND,
                 "host memory changed while the GPU was busy, so only hrr-replay --compare can "
                 "compare what kernels wrote there");
    ok = ok && hrr_twins_find(processes, thread_counts, options, &twins, error);
    for (size_t i = 0; ok && i < twins.count && differences < DIFFERENCES_WEIGHED; i++) {
        ok = compare_twins(diff, twins.items[i], options, error);
        differences += diff->cause.size > 0;
    }
    free(twins.items);
    if (ok && differences == 0 && !diff->request->data)
        compare_endings(diff);
    if (ok && differences == 0 && diff->request->data && !diff->found_results)
        ok = look_for_results(diff, options, error);
    return ok;
}

struct ranked {
    uint64_t rank;
    size_t index;
};

static int compare_ranks(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Ranks start in any order. */
static bool order_by_rank(const struct hrr_archive *archive, struct ranked *order, size_t count,
                          struct hrr_error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct hrr_process *process = hrr_process_open(archive, i, error);
        const struct hrr_value *note;

        if (!process)
            return false;
        note = hrr_note_next(process, "process", NULL);
        order[i] = (struct ranked){hrr_value_number(hrr_value_find(note, "rank"), UINT64_MAX), i};
        hrr_process_close(process);
    }
    qsort(order, count, sizeof *order, compare_ranks);
    return true;
}

static bool compare_archives(struct diff *diff, struct hrr_error *error)
{
    struct diffed_run *runs = diff->runs;
    size_t count = hrr_archive_info(runs[0].archive)->process_count;
    size_t other_count = hrr_archive_info(runs[1].archive)->process_count;
    struct ranked *order;
    bool ok;

    if (count != other_count)
        return hrr_buffer_printf(&diff->report, "the runs have %zu and %zu processes\n", count,
                                 other_count) ||
               hrr_fail_memory(error);
    order = calloc(2 * count + 1, sizeof *order);
    if (!order)
        return hrr_fail_memory(error);
    ok = order_by_rank(runs[0].archive, order, count, error) &&
         order_by_rank(runs[1].archive, order + count, count, error);
    for (size_t i = 0; ok && i < count && diff->report.size == 0 && !diff->report.failed; i++) {
        runs[0].process = hrr_process_open(runs[0].archive, order[i].index, error);
        runs[1].process = hrr_process_open(runs[1].archive, order[count + i].index, error);
        ok = runs[0].process && runs[1].process && compare_processes(diff, error);
        hrr_process_close(runs[0].process);
        hrr_process_close(runs[1].process);
    }
    free(order);
    return ok;
}

/* No difference was found, which is not yet to say that there is none. */
static bool confirm_sameness(const struct diff *diff, struct hrr_error *error)
{
    if (diff->doubt.code != HRR_ERROR_NONE)
        return hrr_fail(error, diff->doubt.code, "the runs agree as far as can be told, but %s",
                        diff->doubt.message);
    if (hrr_archive_info(diff->runs[0].archive)->process_count == 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "diff compared nothing, since neither archive holds a process");
    return !diff->request->data || diff->found_results ||
           hrr_fail(error, HRR_ERROR_NOT_FOUND,
                    "--data compared nothing, since the runs have no downloads: leave it out to "
                    "compare their calls");
}

int hrr_run_diff(const struct hrr_request *request, struct hrr_error *error)
{
    struct diff diff = {.request = request,
                        .runs = {{.path = request->path}, {.path = request->other_path}}};
    bool ok = true, differs;

    for (size_t side = 0; ok && side < 2; side++) {
        diff.runs[side].archive = hrr_archive_open(diff.runs[side].path, 0, error);
        ok = diff.runs[side].archive != NULL;
    }
    ok = ok && compare_archives(&diff, error);
    differs = diff.report.size > 0;
    ok = ok && (differs || confirm_sameness(&diff, error));
    ok = ok && (hrr_emit(&diff.report, error) || error->code == HRR_ERROR_NONE);
    hrr_buffer_free(&diff.cause);
    hrr_buffer_free(&diff.report);
    hrr_archive_close(diff.runs[0].archive);
    hrr_archive_close(diff.runs[1].archive);
    return ok ? differs : HRR_EXIT_TROUBLE;
}

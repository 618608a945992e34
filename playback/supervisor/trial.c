#include "playback/supervisor/trial.h"

#include "common/array.h"
#include "common/buffer.h"
#include "playback/supervisor/passes.h"
#include "playback/supervisor/plan.h"
#include "playback/supervisor/spawn.h"
#include "playback/supervisor/watch.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_words(struct hrr_trial *trial, const struct hrr_replay_options *options,
                        const struct hrr_trial_request *request, struct hrr_error *error)
{
    enum {
        OWN_WORDS = 4
    };
    const char **words =
        calloc(options->lasting.count + HRR_COUNT(request->words) + OWN_WORDS, sizeof *words);
    int count = 0;
    int status;

    trial->words = words;
    if (!words)
        return hrr_fail_memory(error);
    words[count++] = "hrr-replay";
    for (size_t i = 0; i < options->lasting.count; i++)
        words[count++] = options->lasting.items[i];
    for (size_t i = 0; i < HRR_COUNT(request->words) && request->words[i]; i++)
        words[count++] = request->words[i];
    words[count++] = "--";
    words[count++] = request->archive;
    optind = 0;
    if (!hrr_replay_options_parse(&trial->options, count, (char **)words, false, &status))
        return hrr_fail(error, HRR_ERROR_INVALID, "cannot replay %s", request->archive);
    if (!request->is_shown) {
        trial->options.progress_seconds = 0;
        trial->options.verbose = false;
    }
    return true;
}

/* A variable of the workers' environment that one trial may change. */
struct saved_variable {
    const char *name;
    char *value;
};

static struct saved_variable save_variable(const char *name)
{
    const char *value = getenv(name);

    return (struct saved_variable){name, value ? strdup(value) : NULL};
}

static void restore_variable(struct saved_variable saved)
{
    if (saved.value)
        setenv(saved.name, saved.value, 1);
    else
        unsetenv(saved.name);
    free(saved.value);
}

bool hrr_trial_run(struct hrr_trial *trial, const struct hrr_replay_options *options,
                   const struct hrr_trial_request *request, struct hrr_error *error)
{
    *trial = (struct hrr_trial){0};
    if (!parse_words(trial, options, request, error) ||
        !(trial->archive = hrr_archive_open(request->archive, 0, error)))
        return false;
    trial->job = (struct hrr_job){
        .options = &trial->options,
        .arguments = (char **)trial->words + 1,
        .is_silent = !request->is_shown,
        .has_peers = request->has_peers,
        .start = hrr_seconds(),
    };

    struct saved_variable preload = save_variable("LD_PRELOAD");
    struct saved_variable follows = save_variable("HRR_FOLLOW_POINTERS");
    if (request->follows_pointers)
        setenv(follows.name, request->follows_pointers, 1);

    bool succeeded = hrr_plan(&trial->job, trial->archive, error) &&
                     hrr_spawn_prepare(&trial->job, error) && hrr_passes_make(&trial->job, error);
    restore_variable(follows);
    restore_variable(preload);
    return succeeded;
}

void hrr_trial_close(struct hrr_trial *trial)
{
    hrr_plan_free(&trial->job);
    hrr_archive_close(trial->archive);
    hrr_replay_options_free(&trial->options);
    free((void *)trial->words);
    *trial = (struct hrr_trial){0};
}

struct hrr_run *hrr_trial_subject(const struct hrr_trial *trial)
{
    for (size_t i = 0; i < trial->job.run_count; i++) {
        if (hrr_process_info(trial->job.runs[i].process)->pid == trial->options.process)
            return &trial->job.runs[i];
    }
    return trial->job.runs;
}

/* The first clause of its text without numbers, and the facts that no cut changes. */
static void sign(struct hrr_trial_outcome *outcome, const struct hrr_stored_finding *finding)
{
    static const char *const lasting[] = {"kernel",      "workgroup", "work_item",
                                          "instruction", "access",    "source"};
    /* A pointer that was zeroed faults at the same instruction, but in the lowest pages. */
    const uint64_t null_reach = UINT64_C(1) << 32;
    struct hrr_buffer text = {0};

    for (const char *next = finding->text; *next && !strchr(",;", *next); next++) {
        if (!isdigit((unsigned char)*next))
            hrr_buffer_append_byte(&text, (uint8_t)*next);
    }
    for (size_t i = 0; i < finding->detail_count; i++) {
        const struct hrr_stored_detail *detail = &finding->details[i];

        for (size_t j = 0; j < HRR_COUNT(lasting); j++) {
            if (strcmp(detail->key, lasting[j]) == 0)
                hrr_buffer_printf(&text, "|%.200s", detail->text);
        }
        if (strcmp(detail->key, "address") == 0 && detail->number < null_reach)
            hrr_buffer_append_text(&text, "|null");
        if (strcmp(detail->key, "launch") == 0)
            outcome->launch = (struct hrr_position){detail->number, finding->node};
    }
    snprintf(outcome->signature, sizeof outcome->signature, "%s", hrr_buffer_text(&text));
    hrr_buffer_free(&text);
}

struct hrr_trial_outcome hrr_trial_judge(const struct hrr_trial *trial)
{
    const struct hrr_run *run = hrr_trial_subject(trial);
    const struct hrr_report_store *store = run->report->store;
    struct hrr_trial_outcome outcome = {
        .verdict = hrr_totals_of(run, 1).verdict,
        .section = HRR_SECTION_COUNT,
        .launch.index = HRR_NO_CALL,
        .mishaps = store->sections[HRR_SECTION_DIVERGENCE].count +
                   store->sections[HRR_SECTION_REFUSAL].count +
                   store->sections[HRR_SECTION_UNRESOLVED].count,
    };

    for (size_t i = 0; i < store->sections[HRR_SECTION_SUSPECT].count; i++)
        outcome.suspicions += store->findings[HRR_SECTION_SUSPECT][i].index != HRR_NO_CALL;
    for (size_t section = HRR_SECTION_COUNT; section-- > 0;) {
        if (store->sections[section].count && hrr_sections[section].verdict == outcome.verdict &&
            outcome.verdict > HRR_VERDICT_REPRODUCED)
            outcome.section = (enum hrr_section)section;
    }
    if (outcome.section != HRR_SECTION_COUNT) {
        const struct hrr_stored_finding *finding = &store->findings[outcome.section][0];

        outcome.launch = (struct hrr_position){finding->index, finding->node};
        outcome.text = hrr_finding_format(finding);
        sign(&outcome, finding);
    }
    return outcome;
}

bool hrr_outcome_keeps_failure(const struct hrr_trial_outcome *whole,
                               const struct hrr_trial_outcome *cut)
{
    return cut->section == whole->section && strcmp(cut->signature, whole->signature) == 0 &&
           cut->mishaps <= whole->mishaps;
}

/* Running one workload or probe, and noting what it shows of each function. */
#include "common/array.h"
#include "matrix/runner/commands.h"
#include "matrix/runner/recording.h"
#include "model/api/lookup.h"

#include <string.h>

#define PROBES "probes/crash"

struct trial {
    struct hrr_matrix *matrix;
    const struct hrr_matrix_workload *workload;
    const char *archive;
    struct hrr_recording recording;
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static uint64_t outcomes(const json_t *report, int function, const char *outcome)
{
    const json_t *api =
        json_object_get(json_object_get(report, "apis"), hrr_functions[function].name);

    return (uint64_t)json_integer_value(json_object_get(api, outcome));
}

static bool must_be_refused(const struct hrr_matrix *matrix, int function)
{
    return hrr_functions[function].replay_class == HRR_CLASS_UNREPLAYABLE ||
           hrr_functions[function].pending ||
           (matrix->target &&
            hrr_function_is_bound((unsigned)function, "unreplayable", matrix->target));
}

/* Lays each finding of a section at its function's door, and returns the first, or NULL. */
static const char *blame(const struct trial *trial, const json_t *findings, const char *key)
{
    const char *first = NULL;

    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        int function = hrr_function_find(text_at(finding, "api"));

        if (function >= 0)
            hrr_matrix_fail_function(trial->matrix, function,
                                     hrr_matrix_text(trial->matrix, "in %s: %s",
                                                     trial->workload->name, text_at(finding, key)));
        if (!first)
            first = hrr_matrix_text(trial->matrix, "%s: %s", text_at(finding, "api"),
                                    text_at(finding, key));
    }
    return first;
}

static const char *explain_verdict(const struct trial *trial, const json_t *report,
                                   const char *expected)
{
    static const char *const sections[] = {"faults",      "timeouts",   "mismatches",
                                           "divergences", "unresolved", "unseen"};
    const char *cause = NULL;

    for (size_t i = 0; i < HRR_COUNT(sections); i++) {
        const char *finding = blame(trial, json_object_get(report, sections[i]), "text");

        cause = cause ? cause : finding;
    }
    if (!cause && strcmp(expected, "refused") != 0)
        cause = blame(trial, json_object_get(report, "refused"), "reason");
    return hrr_matrix_text(trial->matrix, "its replay ended %s, not %s%s%s",
                           text_at(report, "verdict"), expected, cause ? ": " : "",
                           cause ? cause : "");
}

/* The report, if the replay ends as it should. `option` may be NULL. */
static json_t *replay_expecting(const struct trial *trial, const char *option, const char *expected)
{
    const char *errors;
    json_t *report =
        hrr_matrix_replay(trial->matrix, trial->archive, (const char *[]){option, NULL}, &errors);

    if (report && strcmp(text_at(report, "verdict"), expected) == 0)
        return report;
    hrr_matrix_fail(trial->matrix, trial->workload->name,
                    report ? explain_verdict(trial, report, expected) : errors);
    json_decref(report);
    return NULL;
}

static const char *outcome_of_class(const struct hrr_matrix *matrix, int function)
{
    enum hrr_class replay_class = hrr_functions[function].replay_class;

    if (must_be_refused(matrix, function))
        return "refused";
    return replay_class == HRR_CLASS_REAL || replay_class == HRR_CLASS_MANUAL ? "replayed"
                                                                              : "skipped";
}

static void check_treatment(const struct trial *trial, const json_t *report, int function)
{
    struct hrr_observation *observation = &trial->matrix->observations[function];
    const char *outcome = outcome_of_class(trial->matrix, function);
    uint64_t succeeded = trial->recording.succeeded[function];
    uint64_t treated = outcomes(report, function, outcome);

    /* A hook may record a call as notes, from which replay then makes the call again. */
    if (hrr_functions[function].capture_hook && trial->recording.calls[function] == 0) {
        succeeded = treated;
        observation->succeeded += treated;
    }
    if (treated < succeeded)
        hrr_matrix_fail_function(
            trial->matrix, function,
            hrr_matrix_text(trial->matrix,
                            "in %s: its class says %s, but only %zu of %zu calls were",
                            trial->workload->name, outcome, (size_t)treated, (size_t)succeeded));
    else if (succeeded && !observation->workload)
        observation->workload = trial->workload->name;
}

/* A replay that passes without a function's calls shows nothing about that function. */
static void try_dropping(const struct trial *trial, int function, const char *option)
{
    const char *options[] = {"--drop", hrr_functions[function].name, option, NULL};
    const char *errors;
    json_t *report = hrr_matrix_replay(trial->matrix, trial->archive, options, &errors);
    const char *verdict = text_at(report, "verdict");

    if (outcomes(report, function, "dropped") > 0 && strcmp(verdict, "reproduced") != 0 &&
        strcmp(verdict, "unchecked") != 0)
        trial->matrix->observations[function].dropped =
            hrr_matrix_text(trial->matrix, "%s", verdict);
    json_decref(report);
}

/*
 * Workloads use plain copies and launches to check other things, so one that calls a function may
 * not depend on it. Each in turn gets its chance, until one does.
 */
static void drop_each(const struct trial *trial, const char *option)
{
    for (int function = 0; function < HRR_API_COUNT; function++) {
        if (hrr_matrix_functions[function].changes_data && trial->recording.succeeded[function] &&
            !trial->matrix->observations[function].dropped)
            try_dropping(trial, function, option);
    }
}

static void replay_workload(const struct trial *trial)
{
    enum hrr_matrix_replay mode = trial->workload->replay;
    const char *option = mode == HRR_MATRIX_REPLAY_STUBBED ? "--stub-callbacks" : NULL;
    bool has_refusal = false;
    json_t *reproduced = NULL;
    json_t *refused = NULL;

    /* A release may lack all of a workload's unreplayable functions. */
    for (int function = 0; function < HRR_API_COUNT; function++)
        has_refusal |=
            trial->recording.succeeded[function] && must_be_refused(trial->matrix, function);
    if (mode != HRR_MATRIX_REPLAY_PLAIN && has_refusal)
        refused = replay_expecting(trial, "--continue-on-error", "refused");
    if (mode != HRR_MATRIX_REPLAY_REFUSED || !has_refusal)
        reproduced = replay_expecting(trial, option, "reproduced");
    for (int function = 0; function < HRR_API_COUNT; function++) {
        bool by_refusal = must_be_refused(trial->matrix, function) ||
                          (mode == HRR_MATRIX_REPLAY_REFUSED && has_refusal);

        if (by_refusal ? refused : reproduced)
            check_treatment(trial, by_refusal ? refused : reproduced, function);
    }
    if (reproduced)
        drop_each(trial, option);
    json_decref(reproduced);
    json_decref(refused);
}

static const char *archive_path(struct hrr_matrix *matrix, const char *name)
{
    return hrr_matrix_text(matrix, "%s/%s.hrr", matrix->scratch, name);
}

void hrr_matrix_run_workload(struct hrr_matrix *matrix, const struct hrr_matrix_workload *workload)
{
    struct trial trial = {
        matrix, workload, archive_path(matrix, workload->name), {.in_flight = -1}};
    struct hrr_matrix_exit ending =
        hrr_matrix_record(matrix, trial.archive, workload->name, NULL, workload->gpus);
    struct hrr_error error;

    if (ending.status == HRR_MATRIX_SKIPPED)
        return;
    if (ending.status != 0)
        hrr_matrix_fail(
            matrix, workload->name,
            hrr_matrix_text(matrix, "it exited with %d: %s", ending.status, ending.errors));
    else if (!hrr_recording_read(matrix, trial.archive, &trial.recording, &error))
        hrr_matrix_fail(matrix, workload->name, error.message);
    else
        replay_workload(&trial);
}

void hrr_matrix_run_probe(struct hrr_matrix *matrix, int function)
{
    const char *name = hrr_functions[function].name;
    const char *archive = archive_path(matrix, name);
    struct hrr_matrix_exit ending = hrr_matrix_record(matrix, archive, PROBES, name, 1);
    struct hrr_recording recording;
    struct hrr_error error;

    if (!hrr_recording_read(matrix, archive, &recording, &error))
        hrr_matrix_fail_function(matrix, function,
                                 hrr_matrix_text(matrix, "its probe: %s", error.message));
    else if (ending.status > 128 && recording.in_flight == function)
        matrix->observations[function].crash =
            hrr_matrix_text(matrix, "%s", strsignal(ending.status - 128));
}

/* Replays that hrr-replay makes for itself while it cuts an archive down. */
#pragma once

#include "playback/supervisor/verdict.h"

struct hrr_trial_request {
    const char *archive;
    const char *words[5]; /* options beside the user's lasting ones, up to a NULL */
    bool is_shown;
    bool has_peers;
    const char *follows_pointers; /* a value for HRR_FOLLOW_POINTERS, or NULL */
};

struct hrr_trial {
    struct hrr_job job;
    struct hrr_replay_options options;
    struct hrr_archive *archive;
    const char **words;
};

/* Close the trial even if this fails. It must not be moved before that. */
bool hrr_trial_run(struct hrr_trial *trial, const struct hrr_replay_options *options,
                   const struct hrr_trial_request *request, struct hrr_error *error);

/* Takes a zeroed trial too. */
void hrr_trial_close(struct hrr_trial *trial);

/* The run of the process that --process chose, or else the first. */
struct hrr_run *hrr_trial_subject(const struct hrr_trial *trial);

/* How a replay ended, in terms that hold for any archive that ends in the same way. */
struct hrr_trial_outcome {
    enum hrr_verdict verdict;
    enum hrr_section section;   /* of the finding that gave the verdict */
    struct hrr_position launch; /* that it blames, or HRR_NO_CALL */
    char signature[1024];
    struct hrr_finding_text text;
    uint64_t mishaps;    /* findings that show calls to be missing or broken */
    uint64_t suspicions; /* about single calls, such as a pointer that leads nowhere */
};

struct hrr_trial_outcome hrr_trial_judge(const struct hrr_trial *trial);

static inline bool hrr_outcome_is_failure(const struct hrr_trial_outcome *outcome)
{
    return outcome->verdict == HRR_VERDICT_FAULTED || outcome->verdict == HRR_VERDICT_TIMED_OUT;
}

/* Whether `cut` shows the failure of `whole`, and no new mishap. */
bool hrr_outcome_keeps_failure(const struct hrr_trial_outcome *whole,
                               const struct hrr_trial_outcome *cut);

/* Processes that are replayed at the same time: one, or all that share memory. */
#pragma once

#include "playback/supervisor/run.h"

#define HRR_PASS_LIMIT 4U

struct hrr_run_member {
    struct hrr_run *run;
    struct hrr_run set_aside; /* the user's pass, while a quiet one follows it */
    int history_descriptor;
    uint64_t history_size;
    struct hrr_witness witness; /* of the last pass with the original kernels, probes aside */
    bool has_changed;           /* in the last probe */
    bool is_cut;                /* the last probe ended for want of time */
};

struct hrr_run_group {
    struct hrr_job *job;
    struct hrr_run_member *members;
    size_t count;
    unsigned passes;
    bool had_clean_pass;
    bool has_unwritten;  /* a probe has found bytes to leave out */
    double pass_seconds; /* of the last that was no probe */
};

bool hrr_run_asks_again(const struct hrr_run *run);
bool hrr_run_group_any(const struct hrr_run_group *group, bool (*holds)(const struct hrr_run *));

/* Makes passes until none asks for another, or the group has had `limit` of them. */
bool hrr_run_group_settle(struct hrr_run_group *group, bool is_quiet, unsigned limit,
                          struct hrr_error *error);

/* Drops what the last pass has found, to make room for the next. */
bool hrr_run_group_discard(struct hrr_run_group *group, struct hrr_error *error);

/* Makes a quiet pass, of which only the outcome is kept. With a variation it is a probe. */
bool hrr_run_group_follow(struct hrr_run_group *group, const struct hrr_variation *variation,
                          struct hrr_error *error);

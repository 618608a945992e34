/* --trim and --isolate: has a worker write the archive, and replays it before it is kept. */
#pragma once

#include "playback/supervisor/drafts.h"
#include "playback/supervisor/trial.h"

struct hrr_cutter {
    const struct hrr_replay_options *options;
    struct hrr_drafts drafts;
    char process[48]; /* the option that chooses the process */
    uint64_t calls;   /* of that process */
    bool has_peers;
    struct hrr_position launch; /* that --isolate chose */
    bool is_interrupted;
};

/* One archive that was cut, and the replay that made it. */
struct hrr_cutting {
    char option[64];
    struct hrr_archive_draft draft;
    struct hrr_trial source;
    struct hrr_trial_outcome outcome; /* of the draft's own replay */
};

bool hrr_cutter_open(struct hrr_cutter *cutter, const struct hrr_replay_options *options,
                     struct hrr_error *error);

/* Replays for the outcome, and notes an interruption as a failure. */
bool hrr_cutter_judge(struct hrr_cutter *cutter, const struct hrr_trial_request *request,
                      struct hrr_trial_outcome *outcome, struct hrr_error *error);

/* Each fails unless the draft replays as its source did. Close `source` either way. */
bool hrr_cut_range(struct hrr_cutter *cutter, struct hrr_call_range range, bool is_shown,
                   struct hrr_cutting *cut, struct hrr_error *error);
bool hrr_cut_launch(struct hrr_cutter *cutter, struct hrr_position launch, bool is_shown,
                    struct hrr_cutting *cut, struct hrr_error *error);

/* Does what the options ask, and leaves in `cut->source` the replay that is to be reported. */
bool hrr_cut_as_asked(struct hrr_cutter *cutter, struct hrr_cutting *cut, struct hrr_error *error);

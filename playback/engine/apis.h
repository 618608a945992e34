/* What this build and this runtime make of each function that the archive names. */
#pragma once

#include "playback/engine/call.h"

struct hrr_api_use {
    int number; /* HRR_API_..., or -1 for a function that this build does not know */
    bool dropped;
    bool takes_callback;
    bool barred;               /* the manifest rules it out on this architecture */
    uint32_t plain_parameters; /* a bit for each; see values/repeat.h */
    bool may_be_routine;       /* its calls change nothing that replay follows, but for a launch's
                                  configuration */
};

struct hrr_api_use hrr_api_use_of(const struct hrr_replay *replay, const char *name);

/* Sets `replay->apis`. The runtime is loaded, and its devices are known. */
bool hrr_apis_bind(struct hrr_replay *replay, struct hrr_error *error);

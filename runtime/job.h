/* The parallel job that a process belongs to, as its launcher's environment tells it. */
#pragma once

#include "common/error.h"

#include <stdint.h>

struct hrr_launcher_job {
    char name[512]; /* the same in all ranks, and in no other job; "" if there is no such name */
    bool has_rank;
    uint64_t rank;
    uint64_t world_size; /* 0 if unknown */
};

struct hrr_launcher_job hrr_job_from_environment(void);

/* Checks a list of ranks, such as "0,2-5". */
bool hrr_ranks_check(const char *ranks, struct hrr_error *error);

/* Whether a checked list holds the rank. NULL selects everything, and no rank counts as rank 0. */
bool hrr_job_is_selected(const struct hrr_launcher_job *job, const char *ranks);

/* Whether it holds any rank of the job. If the size is unknown, it may. */
bool hrr_job_has_selected(const struct hrr_launcher_job *job, const char *ranks);

/* Running hrr-record and hrr-replay, each as a child that may crash or hang. */
#pragma once

#include "matrix/runner/matrix.h"

#include <jansson.h>

#define HRR_MATRIX_SKIPPED 77 /* a workload's status if the machine lacks what it needs */

struct hrr_matrix_exit {
    int status;         /* 128 plus the signal, for one that was killed */
    const char *errors; /* the end of what it wrote to stderr */
};

/* Records a program of the workloads' folder. `argument` may be NULL. */
struct hrr_matrix_exit hrr_matrix_record(struct hrr_matrix *matrix, const char *archive,
                                         const char *program, const char *argument, unsigned gpus);

/* hrr-replay's report, or NULL with `*errors` set. `options` ends with NULL. */
json_t *hrr_matrix_replay(struct hrr_matrix *matrix, const char *archive,
                          const char *const *options, const char **errors);

/* The authored side of the API matrix, joined with the API. docs/matrix.md describes its files. */
#pragma once

#include "codegen/join/api.h"
#include "common/expectation.h"

#define HRR_WORKLOAD_FOLDER "matrix/workloads"
#define HRR_WORKLOAD_SUFFIX ".cpp"

extern const char *const hrr_replay_words[HRR_MATRIX_REPLAY_REFUSED + 1];
extern const char *const hrr_evidence_words[HRR_MATRIX_EVIDENCE_CRASHES + 1];

struct hrr_planned_function {
    size_t tier;
    bool changes_data;
    const struct hrr_matrix_group **unreachable; /* by release; NULL where it can be reached */
};

struct hrr_matrix_plan {
    unsigned floor;
    const bool *is_run; /* by release: the matrix has been run on its runtime */
    struct hrr_list tiers;
    struct hrr_list workloads;
    struct hrr_list groups;
    struct hrr_planned_function *functions; /* in the order of the API's */
};

/* `files` are the roots of the YAML files, and `sources` the names in HRR_WORKLOAD_FOLDER. */
const struct hrr_matrix_plan *hrr_matrix_plan_make(const struct hrr_api *api, struct hrr_list files,
                                                   struct hrr_list sources);

void hrr_matrix_plan_print_summary(const struct hrr_matrix_plan *plan, const struct hrr_api *api);

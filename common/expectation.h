/* What the matrix expects. hrrgen fills these in from the matrix's YAML, in hrr_matrix.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_matrix_tier {
    const char *name;
    const char *title;
    unsigned floor; /* the least share of its exported functions to exercise, in percent */
};

enum hrr_matrix_replay {
    HRR_MATRIX_REPLAY_PLAIN,
    HRR_MATRIX_REPLAY_STUBBED, /* refused as it is, and reproduced with --stub-callbacks */
    HRR_MATRIX_REPLAY_REFUSED,
};

struct hrr_matrix_workload {
    const char *name;
    unsigned gpus;
    enum hrr_matrix_replay replay;
};

/* What a run must show for a function to count as unreachable. */
enum hrr_matrix_evidence {
    HRR_MATRIX_EVIDENCE_NONE,
    HRR_MATRIX_EVIDENCE_FAILS,   /* a workload calls it, and every call fails */
    HRR_MATRIX_EVIDENCE_CRASHES, /* its probe dies inside it */
};

struct hrr_matrix_group {
    const char *name;
    const char *reason;
    enum hrr_matrix_evidence evidence;
    bool only_with_one_gpu;
    bool only_on_softgpu;
};

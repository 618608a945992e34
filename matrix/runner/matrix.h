/* One run of the matrix: what was asked for, what was seen, and the verdicts. */
#pragma once

#include "common/arena.h"
#include "generated/hrr_matrix.h"

struct hrr_matrix_options {
    const char *workloads; /* the folder of built programs */
    const char *runtime;
    const char *loader;
    const char *library_path;
    const char *json;
    const char *junit;
    const char *keep;
    const char *only; /* one workload, or NULL */
    bool softgpu;
};

/* What the workloads and probes showed of one function. Strings are NULL until there is one. */
struct hrr_observation {
    uint64_t succeeded;
    uint64_t failed;
    const char *status;   /* of a call that failed */
    const char *workload; /* the first in which it succeeded, and replay treated it rightly */
    const char *dropped;  /* the verdict of a replay without it, if that was not `reproduced` */
    const char *crash;    /* how its probe died */
    const char *fault;    /* the first thing that went wrong */
    bool exported;
};

enum hrr_matrix_verdict {
    HRR_MATRIX_EXERCISED,
    HRR_MATRIX_UNREACHABLE,
    HRR_MATRIX_FAILED,
};

struct hrr_judgement {
    enum hrr_matrix_verdict verdict;
    const char *group; /* of an unreachable function */
    const char *detail;
};

struct hrr_matrix_count {
    unsigned exported;
    unsigned exercised;
};

/* A failure that is not about one function. */
struct hrr_matrix_fault {
    const char *subject;
    const char *text;
    struct hrr_matrix_fault *next;
};

struct hrr_matrix {
    struct hrr_matrix_options options;
    struct hrr_arena arena;
    const char *scratch;
    /* Of the machine, as the recordings describe it. */
    const struct hrr_release *release;
    int runtime_version;
    const char *target;
    size_t gpus;

    struct hrr_observation observations[HRR_API_COUNT];
    struct hrr_judgement judgements[HRR_API_COUNT];
    struct hrr_matrix_count tiers[HRR_MATRIX_TIER_COUNT];
    struct hrr_matrix_count total;
    struct hrr_matrix_fault *faults;
    unsigned failures; /* of functions and of other subjects */
};

/* Never NULL. If memory runs out, the arena says so at the end of the run. */
const char *hrr_matrix_text(struct hrr_matrix *matrix, const char *format, ...) HRR_PRINTF(2, 3);

void hrr_matrix_fail(struct hrr_matrix *matrix, const char *subject, const char *text);
void hrr_matrix_fail_function(struct hrr_matrix *matrix, int function, const char *text);

/* The plan's reason why the function cannot be reached on this machine, or NULL. */
const struct hrr_matrix_group *hrr_matrix_group_of(const struct hrr_matrix *matrix, int function);

/* Records and replays one workload, and notes what it shows. */
void hrr_matrix_run_workload(struct hrr_matrix *matrix, const struct hrr_matrix_workload *workload);

/* Runs the probe of a function that is said to crash. */
void hrr_matrix_run_probe(struct hrr_matrix *matrix, int function);

/* Turns the observations into verdicts and counts. */
void hrr_matrix_judge(struct hrr_matrix *matrix);

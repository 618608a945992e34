/* hrrgen's command line. */
#pragma once

#include "codegen/base/pool.h"

enum hrr_task {
    HRR_TASK_GENERATE,
    HRR_TASK_CHECK,
    HRR_TASK_ADD_SDK,
    HRR_TASK_UPDATE_BASELINE,
    HRR_TASK_CHECK_COMPAT,
    HRR_TASK_EXPLAIN,
    HRR_TASK_SUMMARY,
};

struct hrr_generator_options {
    enum hrr_task task;
    const char *subject; /* the task's REV or FUNCTION */
    const char *root;
    const char *release;
    struct hrr_list includes;
    struct hrr_list new_sdks;
};

/* False if help, the version or an error was printed instead: then exit with `*status`. */
bool hrr_generator_options_parse(struct hrr_generator_options *options, int argc, char **argv,
                                 int *status);

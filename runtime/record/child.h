/* Stands between a program and whoever started us, who should not notice the difference. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct hrr_child {
    pid_t pid;
    int wait_status;
};

/*
 * Runs the program to its end, and passes signals on to it. They stay blocked afterwards. Returns
 * 0, or our exit status if it could not be run.
 */
int hrr_child_run(const char *path, char **command, struct hrr_child *child,
                  struct hrr_error *error);

/* Dies of the signal that the child died of, or returns its exit status. */
int hrr_child_mirror(const struct hrr_child *child);

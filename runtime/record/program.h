/* The file that is to be run. */
#pragma once

#include "common/error.h"

/* As a shell exits when it cannot run a command. */
enum {
    HRR_EXIT_CANNOT_RUN = 126,
    HRR_EXIT_NOT_FOUND = 127,
};

/* Searches PATH, and fills `path`, of PATH_MAX bytes. Returns 0, or one of the statuses above. */
int hrr_program_find(const char *name, char *path, struct hrr_error *error);

/* The likely reason why running it recorded nothing. `ranks` is NULL if all were selected. */
const char *hrr_program_excuse(const char *path, const char *ranks);

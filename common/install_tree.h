/*
 * Finds the rest of hrr from the running command, which is in bin/ of a tree that may have been
 * moved anywhere. Paths are absolute, name a file that exists, and are the caller's to free.
 */
#pragma once

#include "common/error.h"

/* lib/hrr/NAME: a preloaded library or a worker. */
char *hrr_private_path(const char *name, struct hrr_error *error);

/* bin/NAME: another command. */
char *hrr_command_path(const char *name, struct hrr_error *error);

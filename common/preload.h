#pragma once

#include "common/error.h"

/*
 * Adds the library at the absolute `path` to the end of LD_PRELOAD in this process's
 * environment, unless it is there already.
 *
 * LD_PRELOAD has no way to quote a space, colon or dollar sign. A folder with one in its path is
 * named through a symbolic link in $TMPDIR/hrr-UID, which only this user can change. The link
 * stays, because the program's children may start long after the command has gone.
 */
bool hrr_preload_add(const char *path, struct hrr_error *error);

#pragma once

#include "common/error.h"

/* What a part is called until it has all its files. Readers ignore it. */
#define HRR_UNFINISHED_PREFIX ".new-"

/* Opens a folder for writing an archive into: one that is ours, and no link. Else -1. */
int hrr_folder_open(const char *path, struct hrr_error *error);

/* Removes a part and its files. On failure errno says why. */
bool hrr_folder_remove_part(int folder, const char *name);

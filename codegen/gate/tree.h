/* The checked-in output, against what it should be. `outputs` holds texts by their paths. */
#pragma once

#include "codegen/base/pool.h"

/* Prints each file that is changed, missing or stray, and returns how many there are. */
size_t hrr_tree_check(const char *root, const struct hrr_index *outputs);

/* Replaces the files that differ, and removes strays that hrrgen once wrote. It names each. */
bool hrr_tree_write(const char *root, const struct hrr_index *outputs, struct hrr_error *error);

/* The same for one file, whose folder it makes if need be. */
bool hrr_tree_write_file(const char *root, const char *path, const char *text,
                         struct hrr_error *error);

/* Whether a file holds this text, line ends aside. If not, it prints a diff. */
bool hrr_tree_check_file(const char *root, const char *path, const char *text);

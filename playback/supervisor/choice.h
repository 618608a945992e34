/* Finds what the user chose to cut, from the archive alone. */
#pragma once

#include "playback/options.h"

#include <hrr/archive.h>

/* The index of the process that --process names, or of the only one. */
bool hrr_choose_process(const struct hrr_archive *archive, const struct hrr_replay_options *options,
                        size_t *index, struct hrr_error *error);

/* Counts the kernels of a graph's launch one by one, and none that is only being captured. */
bool hrr_choose_launch(const struct hrr_process *process, const struct hrr_launch_choice *choice,
                       struct hrr_position *position, struct hrr_error *error);

/* The same for the last launch of an archive that has one process. */
bool hrr_choose_last_launch(const char *path, struct hrr_position *position);

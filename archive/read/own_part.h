/* For a process that reads back what it is recording. */
#pragma once

#include <hrr/archive.h>

/* `id` is its writer's. */
struct hrr_process *hrr_process_open_by_id(const struct hrr_archive *archive, uint64_t id,
                                           struct hrr_error *error);

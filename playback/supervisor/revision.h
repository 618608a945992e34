/* Copies an archive with some of its calls left out, and some of its bytes zeroed. */
#pragma once

#include "common/map.h"
#include "common/range_map.h"

#include <hrr/archive.h>

/* Calls by their indexes, or bytes by their places in the archive's data. */
struct hrr_stretch {
    uint64_t start;
    uint64_t size;
};

struct hrr_revision {
    struct hrr_archive *archive;
    struct hrr_process *process;
    uint64_t call_count;
    /* Each payload of an attachment has a place, by its offset. They are spaced for halving. */
    struct hrr_map places;
    struct hrr_range_map data;

    struct hrr_range_map dropped_calls, zeroed_data;
    bool drops_checks;
};

/* Close it even if this fails. */
bool hrr_revision_open(struct hrr_revision *revision, const char *path, struct hrr_error *error);
void hrr_revision_close(struct hrr_revision *revision);

bool hrr_revision_write(struct hrr_revision *revision, const char *path, struct hrr_error *error);

/* What one archive holds. */
#pragma once

#include "matrix/runner/matrix.h"

struct hrr_recording {
    uint64_t calls[HRR_API_COUNT];
    uint64_t succeeded[HRR_API_COUNT];
    int in_flight; /* the function of a call that never returned, or -1 */
};

/*
 * Also adds the calls to the matrix's observations, where one whose arguments were not all
 * recorded is a fault, and notes what the archive says of the machine.
 */
bool hrr_recording_read(struct hrr_matrix *matrix, const char *path,
                        struct hrr_recording *recording, struct hrr_error *error);

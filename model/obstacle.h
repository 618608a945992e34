/*
 * What a recording shows will stand in the way of its replay, on any machine. hrr-replay reports
 * these and hrr-archive info foretells them, so the two agree.
 */
#pragma once

#include "common/api.h"

#include <hrr/archive.h>

/* From best to worst. */
enum hrr_outlook {
    HRR_OUTLOOK_REPLAYS,
    HRR_OUTLOOK_PARTLY, /* it replays as far as it was recorded */
    HRR_OUTLOOK_INCONCLUSIVE,
    HRR_OUTLOOK_REFUSED,
};

/* A call that failed had no effect, so where it would be refused it is only skipped. */
struct hrr_obstacle {
    enum hrr_outlook outlook;
    const char *reason; /* NULL for HRR_OUTLOOK_REPLAYS */
};

/* For any call of a function, which is NULL if this build does not know it. */
struct hrr_obstacle hrr_function_obstacle(const struct hrr_function *function);

/* For an import whose token none of the replayed processes exported. */
extern const struct hrr_obstacle hrr_lone_import;

/* Calls `visit` for each way in which calls are missing. A reason lasts only for that call. */
void hrr_gaps_visit(const struct hrr_process *process,
                    void (*visit)(struct hrr_obstacle gap, void *context), void *context);

/* Threads, one for each core but the first, that join in whatever work is on offer. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

struct hrr_offer {
    /* Any number of threads may call it at once. When it returns, no more of them are needed. */
    void (*help)(void *context);
    void *context;
    bool is_open;
    unsigned helpers;
    TAILQ_ENTRY(hrr_offer) among_open;
};

/* Nobody may come, so the caller must be able to do all the work itself. */
void hrr_crew_offer(struct hrr_offer *offer);

/* Returns once every helper has left. Call it from outside every view. */
void hrr_crew_withdraw(struct hrr_offer *offer);

/* Which live runtime object stands for each recorded one. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_handles;

struct hrr_handles *hrr_handles_new(void);

/* `kind` is a HRR_HANDLE_ constant. A later binding replaces an earlier. False: no memory. */
bool hrr_handles_bind(struct hrr_handles *handles, unsigned kind, uint64_t recorded, uint64_t live);

/* False if nothing is bound. Null and a kind's reserved values stand for themselves. */
bool hrr_handles_find(struct hrr_handles *handles, unsigned kind, uint64_t recorded,
                      uint64_t *live);

void hrr_handles_release(struct hrr_handles *handles, unsigned kind, uint64_t recorded);

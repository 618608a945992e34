/* Which live runtime object stands for each recorded one. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hrr_handles;
struct hrr_map;

struct hrr_handles *hrr_handles_new(void);

/* Changes whenever a recorded handle comes to stand for something else, or for nothing. */
uint64_t hrr_handles_generation(const struct hrr_handles *handles);

/* `kind` is a HRR_HANDLE_ constant. A later binding replaces an earlier. False: no memory. */
bool hrr_handles_bind(struct hrr_handles *handles, unsigned kind, uint64_t recorded, uint64_t live);

/* False if nothing is bound. Null and a kind's reserved values stand for themselves. */
bool hrr_handles_find(struct hrr_handles *handles, unsigned kind, uint64_t recorded,
                      uint64_t *live);

void hrr_handles_release(struct hrr_handles *handles, unsigned kind, uint64_t recorded);

/* Unbinds every handle of a kind whose live form is a key of `live`. False: no memory. */
bool hrr_handles_release_live(struct hrr_handles *handles, unsigned kind,
                              const struct hrr_map *live);

/*
 * Translates the texture and surface handles that lie anywhere in `data`, as they do in a kernel's
 * arguments. With `backwards`, live handles become the recorded ones.
 */
void hrr_handles_translate(struct hrr_handles *handles, void *data, size_t size, bool backwards);

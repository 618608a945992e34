/*
 * What the processes of one archive share, under a lock on one file: the bytes that they have
 * claimed, and the unreplayable calls, from which manifest.json is made. Readers ignore both.
 */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Returns the locked ledger of the open archive `folder`, or -1. */
int hrr_ledger_open(int folder, struct hrr_error *error);
void hrr_ledger_close(int ledger);

/* Starts the ledger and manifest.json of an empty archive. */
bool hrr_ledger_reset(int folder, int ledger, struct hrr_error *error);

/* Claims `needed` bytes of `max_size`, and up to `*spare` more, which it lowers to what it got. */
bool hrr_ledger_claim(int folder, uint64_t max_size, uint64_t needed, uint64_t *spare,
                      struct hrr_error *error);

bool hrr_ledger_add_unreplayable(int folder, const char *api, const char *reason,
                                 struct hrr_error *error);

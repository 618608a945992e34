/* Warnings that also go into the archive. */
#pragma once

#include "common/error.h"

/* Notes and warns of something that weakens a replay, once for each kind and text. */
void hrr_capture_caveat(const char *kind, const char *format, ...) HRR_PRINTF(2, 3);

/* The same, for something that hides calls from us: a replay can then only be inconclusive. */
void hrr_capture_blind_spot(const char *kind, const char *format, ...) HRR_PRINTF(2, 3);

void hrr_caveat_unreplayable(const char *api, const char *reason);

/* What hid a parent's calls, such as a library that it loaded, is in its forked child too. */
void hrr_caveat_inherit(void);

void hrr_caveat_after_fork(void);

/* Warnings that also go into the archive. runtime/call.h declares the others. */
#pragma once

void hrr_caveat_unreplayable(const char *api, const char *reason);

void hrr_caveat_after_fork(void);

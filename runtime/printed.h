/* Keeps what kernels print until the return of the next call that has an effect. */
#pragma once

#include "runtime/call.h"

/* Once the runtime is known. */
void hrr_printed_listen(void);

bool hrr_printed_is_pending(void);
void hrr_printed_attach(struct hrr_capture_call *call);

void hrr_printed_after_fork(void);

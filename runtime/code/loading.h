/* Follows the modules that calls load and unload, and the kernels that they find in them. */
#pragma once

#include "runtime/call.h"

/* On entry to a call that unloads, since the runtime may at once hand its handles out again. */
void hrr_loading_forget(struct hrr_capture_call *call);

/* On return from a call that has a `module`, or finds kernels. */
void hrr_loading_after(struct hrr_capture_call *call);

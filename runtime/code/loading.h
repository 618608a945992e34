/* Follows the modules that calls load and unload, and the kernels that they find in them. */
#pragma once

#include "runtime/call.h"

/* After the inputs are walked. A handle is forgotten before the runtime can hand it out again. */
void hrr_loading_before(struct hrr_capture_call *call);

/* After the outputs are walked. */
void hrr_loading_after(struct hrr_capture_call *call);

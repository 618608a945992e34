/* Notes variables. These need the registry's lock; runtime/call.h has those that take it. */
#pragma once

#include "runtime/code/registry.h"

void hrr_variable_note_managed(struct hrr_module *module);

/* A managed variable's library is being unloaded. */
void hrr_variable_retire(const struct hrr_capture_variable *variable);

void hrr_variable_after_fork(void);

/* Device variables that calls have used. */
#pragma once

#include "runtime/call.h"
#include "runtime/code/registry.h"

/* The variable behind a host symbol, noted along with its module; NULL if there is none. */
const struct hrr_capture_variable *hrr_capture_variable_find(const void *symbol, int device);

/*
 * The managed variables of the modules used so far, each already noted. The list only grows, and
 * the count is one atomic load. An item is NULL once its library has been unloaded.
 */
size_t hrr_capture_managed_count(void);
const struct hrr_capture_variable *hrr_capture_managed_at(size_t index);

/* At a module's first use. Needs the registry's lock, which those above take for themselves. */
void hrr_variable_note_managed(struct hrr_module *module);

void hrr_variable_after_fork(void);

/* Notes the variables that a call names, although the call is not recorded. */
void hrr_capture_variables_note(const struct hrr_capture_call *call);

/* The host symbol of a global in the module with this id, or NULL. It is noted, as `*id`. */
const void *hrr_capture_global_named(uint64_t module, const char *name, uint64_t *id);

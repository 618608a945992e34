/* Copies recorded values into a script, with the notes and payloads that they refer to. */
#pragma once

#include "model/checkpoint/script.h"

/* `type` is that of the parameter which holds the value, or NULL if none does. */
void hrr_script_put(struct hrr_script *script, struct hrr_encoder *encoder,
                    const struct hrr_type *type, const struct hrr_value *value);

/* Copies the notes about the process and its machine. Those about code follow as calls need them.
 */
void hrr_script_copy_notes(struct hrr_script *script);

/* Copies the notes of a module: itself, its code and its managed variables. */
void hrr_script_need_module(struct hrr_script *script, uint64_t module);

/* Notes a global of a registered module that the recording never named, and returns its id. */
uint64_t hrr_script_add_variable(struct hrr_script *script, uint64_t module, const char *name,
                                 uint64_t size);

/* What the commands ask of recorded values. */
#pragma once

#include <hrr/archive.h>

/* The `name` of a "kernel" or "variable" note, mangled. */
const char *hrr_symbol_of(const struct hrr_process *process, const char *note, uint64_t id);

/* The same for a KERNEL or VARIABLE value. */
const char *hrr_symbol_named_by(const struct hrr_process *process, const struct hrr_value *value);

/* Whether an attachment's name is one whose bytes depend on timing. */
bool hrr_is_uncertain(const char *attachment);

/* Calls `visit` for each payload in `value`, with the name of the item of `value` that holds it. */
typedef bool hrr_payload_visitor(const struct hrr_payload *payload, const char *name, void *context,
                                 struct hrr_error *error);
bool hrr_visit_payloads(const struct hrr_value *value, hrr_payload_visitor *visit, void *context,
                        struct hrr_error *error);
bool hrr_visit_call_payloads(const struct hrr_call *call, hrr_payload_visitor *visit, void *context,
                             struct hrr_error *error);

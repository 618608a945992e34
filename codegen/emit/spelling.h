/* How the output spells things in C. It needs no HIP header, so pointers lose their types. */
#pragma once

#include "codegen/join/api.h"

/* Such as "handle". */
const char *hrr_spell_shape(const struct hrr_type *type);

/* What an archive holds for a field, in words: "out list of handle node". */
const char *hrr_spell_meaning(const struct hrr_field *field);

/* The text with every character that a name cannot hold turned into '_'. */
const char *hrr_spell_identifier(const char *text);

/* Such as HRR_ROLE_STREAM. */
const char *hrr_spell_constant(const char *kind, const char *name);

/* A declaration of `name`, such as "uint32_t x[3]". */
const char *hrr_spell_value(const struct hrr_type *type, const char *name);

/* The same for a function's parameter, which keeps a `const` that every release has. */
const char *hrr_spell_parameter(const struct hrr_api *api, const struct hrr_api_function *function,
                                size_t position);

/* A declaration of `name` with the function's result and parameters. */
const char *hrr_spell_prototype(const struct hrr_api *api, const struct hrr_api_function *function,
                                const char *name);

/* Its parameters' names, each after `prefix`, with commas between. */
const char *hrr_spell_arguments(const struct hrr_api_function *function, const char *prefix);

/* The member of union hrr_result that has this very type, or NULL. */
const char *hrr_spell_result_member(const struct hrr_type *type);

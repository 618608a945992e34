/* Holds parameters and fields to what their roles, effects and traits declare. */
#pragma once

#include "codegen/join/subject.h"

/* Refuses a subject whose type does not suit its role. */
void hrr_roles_check_type(const struct hrr_scope *scope, const struct hrr_subject *subject,
                          const struct hrr_field *field);

/* Refuses a function with an effect that lacks a role, or has a stray or misdirected one. */
void hrr_roles_check_function(const struct hrr_api *api, const struct hrr_api_function *function);

/* Refuses each unknown role or type that the manifest's words name. */
void hrr_roles_check_words(const struct hrr_api *api);

/* From one release's C types and the manifest's annotations to the types of common/api.h. */
#pragma once

#include "codegen/join/subject.h"

/* The meaning of a subject's whole type. */
const struct hrr_type *hrr_meaning_of(struct hrr_scope *scope, const struct hrr_subject *subject);

/* A struct whose fields are these subjects. With `is_union`, their `when` needs no tag. */
struct hrr_type *hrr_meaning_of_fields(struct hrr_scope *scope, struct hrr_list subjects,
                                       bool is_union);

/* Fields and parameters among their siblings: directions, counts and tags. */
#pragma once

#include "codegen/join/subject.h"

/* A struct or union of subjects that have their meanings. What does not fit is refused. */
struct hrr_type *hrr_fields_link(const struct hrr_scope *scope, struct hrr_list subjects,
                                 bool is_union);

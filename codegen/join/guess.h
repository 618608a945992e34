/* The likely annotation of what has none. A guess goes into the draft, and never into the output.
 */
#pragma once

#include "codegen/join/meaning.h"

/* The sibling enum that chooses the arm of a union in this subject, or likely does; else NULL. */
const struct hrr_member *hrr_guess_tag(const struct hrr_scope *scope,
                                       const struct hrr_subject *subject);

/* The sibling whose name says that it counts this subject's elements, or NULL. */
const struct hrr_member *hrr_guess_count(const struct hrr_scope *scope,
                                         const struct hrr_subject *subject);

/*
 * Drafts the annotation that a subject lacks, if any; `type` is what it means without one. It goes
 * on into the types that the guess leads to, so that their faults are found in the same run.
 */
void hrr_guess_annotation(struct hrr_scope *scope, const struct hrr_subject *subject,
                          const struct hrr_type *type);

/* The likely annotation of what has none. A guess goes into the draft, and never into the output.
 */
#pragma once

#include "codegen/join/subject.h"

/* The sibling whose name says that it counts this subject's elements, or NULL. */
const struct hrr_member *hrr_guess_count(const struct hrr_scope *scope,
                                         const struct hrr_subject *subject);

/*
 * Drafts what the scope's unannotated subjects lack, if anything. It goes on into the types that a
 * guess leads to, so that their faults are found in the same run.
 */
void hrr_guess_annotations(struct hrr_scope *scope);

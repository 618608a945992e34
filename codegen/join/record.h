/*
 * The fields of structs and unions. The tables' unions are only those whose arm a tag from outside
 * chooses. Any other union is a struct whose fields overlap, and one with no name dissolves into
 * its parent.
 */
#pragma once

#include "codegen/join/subject.h"

/* `holder` is the subject whose type the record is, or leads to. */
struct hrr_list hrr_record_subjects(const struct hrr_scope *scope,
                                    const struct hrr_definition *record,
                                    const struct hrr_subject *holder);
bool hrr_record_is_tagged(const struct hrr_scope *scope, const struct hrr_definition *record,
                          const struct hrr_subject *holder);

struct hrr_list hrr_variant_subjects(const struct hrr_scope *scope,
                                     const struct hrr_type_entry *variant, bool lenient);

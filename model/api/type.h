/* Questions about one type. Each finder returns NULL if there is no such thing, or no `type`. */
#pragma once

#include "common/api.h"

/* `type` is a struct, a union or a function's arguments. */
const struct hrr_field *hrr_field_by_name(const struct hrr_type *type, const char *name);
const struct hrr_field *hrr_field_by_role(const struct hrr_type *type, unsigned role);

/* `type` is an enum. Of the enumerators that share a value, the first declared is found. */
const struct hrr_enumerator *hrr_enumerator_by_name(const struct hrr_type *type, const char *name);
const struct hrr_enumerator *hrr_enumerator_by_value(const struct hrr_type *type, int64_t value);

/* Whether a function returns hipError_t. A test checks that none returns another enum. */
static inline bool hrr_returns_status(const struct hrr_signature *signature)
{
    return signature->result->type->shape == HRR_SHAPE_ENUM;
}

/*
 * Reads a number, enum, handle or pointer of 1, 2, 4 or 8 bytes, which need not be aligned. Signed
 * numbers and enums are sign-extended.
 */
uint64_t hrr_integer_load(const struct hrr_type *type, const void *memory);

/* The reverse. Returns false, and stores nothing, if loading would not give `value` back. */
bool hrr_integer_store(const struct hrr_type *type, void *memory, uint64_t value);

/* Whether a tag is among the field's `when`. */
bool hrr_field_names_tag(const struct hrr_field *field, int64_t tag);

/* The arm of a union that a tag chooses: the one that names it, else the default one. */
const struct hrr_field *hrr_union_arm(const struct hrr_type *type, int64_t tag);

/*
 * A field in memory, and what its siblings say about it. These read the slot's parent, which must
 * be readable, and follow no pointer but where they say so.
 */
#pragma once

#include "common/api.h"

/* The slot of `field`, which is one of the fields of the `parent` that lies at `parent_memory`. */
static inline struct hrr_slot hrr_slot_of(const struct hrr_type *parent, void *parent_memory,
                                          const struct hrr_field *field)
{
    return (struct hrr_slot){
        .field = field,
        .memory = field ? (char *)parent_memory + field->offset : NULL,
        .parent = parent,
        .parent_memory = parent_memory,
    };
}

/* Finds a field or parameter. If there is none, the slot's `field` is NULL. */
struct hrr_slot hrr_slot_by_name(const struct hrr_type *parent, void *memory, const char *name);
struct hrr_slot hrr_slot_by_role(const struct hrr_type *parent, void *memory, unsigned role);

/* hrr_integer_load() of the slot, or 0 if it has no field. */
uint64_t hrr_slot_load(const struct hrr_slot *slot);

/* The pointer that the slot holds, or NULL if it has no field. */
void *hrr_slot_pointer(const struct hrr_slot *slot);

/* Whether the field has a count, which makes a list of what it points to. */
bool hrr_field_is_counted(const struct hrr_field *field);

/* Copies from memory that may be unreadable, and says whether it could. */
typedef bool hrr_memory_reader(void *to, const void *from, size_t size);

/*
 * The number of elements: a constant, a sibling's value, an array's length, or else 1. A sibling
 * that is a pointer is followed, through `read` unless that is NULL. A null one, or a negative
 * count, gives 0. Returns false only if `read` does.
 */
bool hrr_slot_count(const struct hrr_slot *slot, hrr_memory_reader *read, uint64_t *count);

/* The value of the sibling that tags this field, or 0 if none does. */
int64_t hrr_slot_tag(const struct hrr_slot *slot);

/* False for a field whose `when` does not hold its tag. For a union's arms, use hrr_union_arm(). */
bool hrr_slot_is_present(const struct hrr_slot *slot);

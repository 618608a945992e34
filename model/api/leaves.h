/* The numbers, handles and addresses in a call's arguments, however deep they lie. */
#pragma once

#include "common/api.h"

/* Says whether memory can be read. Where a function takes NULL instead, all of it can. */
typedef bool hrr_readable(const void *memory, size_t size);

struct hrr_leaf {
    const struct hrr_field *field; /* the innermost that holds it; NULL for no leaf */
    const struct hrr_type *type;
    void *memory;
    unsigned role; /* of the innermost field that has one */
};

typedef void hrr_leaf_visitor(const struct hrr_leaf *leaf, void *context);

/* Visits the leaves of one slot, which may have no field. A codec's field is one leaf. */
void hrr_leaves_visit(const struct hrr_slot *slot, hrr_readable *readable, hrr_leaf_visitor *visit,
                      void *context);

/* The same for all of a struct, or of a function's arguments. */
void hrr_leaves_visit_all(const struct hrr_type *type, void *memory, hrr_readable *readable,
                          hrr_leaf_visitor *visit, void *context);

/* The first leaf that has `role`. */
struct hrr_leaf hrr_leaf_by_role(const struct hrr_type *type, void *memory, hrr_readable *readable,
                                 unsigned role);

/* The value of a leaf, or `otherwise` if there is none. */
uint64_t hrr_leaf_load(struct hrr_leaf leaf, uint64_t otherwise);

/* Sets a leaf, if there is one and the value fits. */
void hrr_leaf_store(struct hrr_leaf leaf, uint64_t value);

/* The elements that a slot of pointer type points to, or NULL if they cannot all be read. */
void *hrr_slot_elements(const struct hrr_slot *slot, hrr_readable *readable, uint64_t *count);

/* The struct that a slot holds or points to, and its size. NULL if there is none to read. */
void *hrr_slot_object(const struct hrr_slot *slot, hrr_readable *readable, size_t *size);

/* Whether `member` of the struct or union in `holder` holds a value. `holder` may be NULL. */
bool hrr_member_is_live(const struct hrr_slot *holder, const struct hrr_slot *member);

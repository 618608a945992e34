#include "model/api/leaves.h"

#include "generated/hrr_api.h"
#include "model/api/slot.h"
#include "model/api/type.h"

struct leaf_walk {
    hrr_readable *readable;
    hrr_leaf_visitor *visit;
    void *context;
    unsigned role;
};

void *hrr_slot_elements(const struct hrr_slot *slot, hrr_readable *readable, uint64_t *count)
{
    const struct hrr_field *field = slot->field;
    if (readable && field->count_from) {
        struct hrr_slot counter = hrr_slot_of(slot->parent, slot->parent_memory,
                                              &slot->parent->fields[field->count_from - 1]);
        const struct hrr_type *type = counter.field->type;
        if (type->shape == HRR_SHAPE_POINTER &&
            !readable(hrr_slot_pointer(&counter), type->element->size))
            return NULL;
    }
    void *elements = hrr_slot_pointer(slot);
    size_t size;
    if (!elements || !hrr_slot_count(slot, NULL, count) ||
        __builtin_mul_overflow(*count, field->type->element->size, &size) ||
        (readable && !readable(elements, size)))
        return NULL;
    return elements;
}

void *hrr_slot_object(const struct hrr_slot *slot, hrr_readable *readable, size_t *size)
{
    if (!slot->field)
        return NULL;
    const struct hrr_type *type = slot->field->type;
    uint64_t count;
    *size = type->shape == HRR_SHAPE_POINTER ? type->element->size : type->size;
    return type->shape == HRR_SHAPE_POINTER ? hrr_slot_elements(slot, readable, &count)
                                            : slot->memory;
}

bool hrr_member_is_live(const struct hrr_slot *holder, const struct hrr_slot *member)
{
    if (member->field->flags & HRR_FIELD_OMIT)
        return false;
    if (member->parent->shape == HRR_SHAPE_UNION && holder && holder->field->tag_from)
        return member->field == hrr_union_arm(member->parent, hrr_slot_tag(holder));
    return hrr_slot_is_present(member);
}

static void walk_slot(const struct leaf_walk *walk, const struct hrr_slot *slot);

static void walk_members(const struct leaf_walk *walk, const struct hrr_slot *holder,
                         const struct hrr_type *type, void *memory)
{
    for (uint32_t i = 0; i < type->length; i++) {
        struct hrr_slot member = hrr_slot_of(type, memory, &type->fields[i]);
        if (hrr_member_is_live(holder, &member))
            walk_slot(walk, &member);
    }
}

static void walk_value(const struct leaf_walk *walk, const struct hrr_slot *slot,
                       const struct hrr_type *type, void *memory)
{
    if (type->shape == HRR_SHAPE_STRUCT || type->shape == HRR_SHAPE_UNION)
        walk_members(walk, slot, type, memory);
    else
        walk->visit(&(struct hrr_leaf){slot->field, type, memory, walk->role}, walk->context);
}

static void walk_slot(const struct leaf_walk *walk, const struct hrr_slot *slot)
{
    struct leaf_walk inner = *walk;
    if (slot->field->role) {
        inner.role = slot->field->role;
        walk = &inner;
    }
    const struct hrr_type *type = slot->field->type;
    if (type->shape != HRR_SHAPE_POINTER) {
        walk_value(walk, slot, type, slot->memory);
        return;
    }
    uint64_t count;
    char *elements = hrr_slot_elements(slot, walk->readable, &count);
    for (uint64_t i = 0; elements && i < count; i++)
        walk_value(walk, slot, type->element, elements + i * type->element->size);
}

void hrr_leaves_visit(const struct hrr_slot *slot, hrr_readable *readable, hrr_leaf_visitor *visit,
                      void *context)
{
    if (slot->field)
        walk_slot(&(struct leaf_walk){readable, visit, context, 0}, slot);
}

void hrr_leaves_visit_all(const struct hrr_type *type, void *memory, hrr_readable *readable,
                          hrr_leaf_visitor *visit, void *context)
{
    walk_members(&(struct leaf_walk){readable, visit, context, 0}, NULL, type, memory);
}

struct leaf_search {
    unsigned role;
    struct hrr_leaf found;
};

static void match_role(const struct hrr_leaf *leaf, void *context)
{
    struct leaf_search *search = context;
    if (!search->found.field && leaf->field->role == search->role)
        search->found = *leaf;
}

struct hrr_leaf hrr_leaf_by_role(const struct hrr_type *type, void *memory, hrr_readable *readable,
                                 unsigned role)
{
    struct leaf_search search = {.role = role};
    struct hrr_slot parameter = hrr_slot_by_role(type, memory, role);
    if (parameter.field)
        hrr_leaves_visit(&parameter, readable, match_role, &search);
    else
        hrr_leaves_visit_all(type, memory, readable, match_role, &search);
    return search.found;
}

uint64_t hrr_leaf_load(struct hrr_leaf leaf, uint64_t otherwise)
{
    return leaf.field ? hrr_integer_load(leaf.type, leaf.memory) : otherwise;
}

void hrr_leaf_store(struct hrr_leaf leaf, uint64_t value)
{
    if (leaf.field)
        (void)hrr_integer_store(leaf.type, leaf.memory, value);
}

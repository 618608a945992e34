/* The names that an archive gives its own functions, fields and enumerators. */
#pragma once

#include "archive/format.h"
#include "common/arena.h"

struct hrr_schema_member {
    const char *name;
    int64_t number; /* an enumerator's value, or the number of a field's type */
};

struct hrr_schema_type {
    enum hrr_type_kind kind;
    const char *name;                  /* NULL if it has none */
    struct hrr_schema_member *members; /* enumerators are sorted by value */
    size_t member_count;
};

struct hrr_schema_function {
    struct hrr_schema_type parameters; /* named after the function */
    int64_t result_type;
};

struct hrr_schema {
    struct hrr_schema_type *types;
    size_t type_count, type_capacity;
    struct hrr_schema_function *functions;
    const char **function_names;
    size_t function_count, function_capacity, name_capacity;
    struct hrr_arena arena;
};

/*
 * Each takes the values of one record, whose text must outlive the schema. A failure gives only
 * its cause, for the caller to place.
 */
bool hrr_schema_add_type(struct hrr_schema *schema, const struct hrr_value *list,
                         struct hrr_error *error);
bool hrr_schema_add_function(struct hrr_schema *schema, const struct hrr_value *list,
                             struct hrr_error *error);
void hrr_schema_free(struct hrr_schema *schema);

/* Types count from 1. NULL for any other number, and for a type of another kind. */
static inline const struct hrr_schema_type *hrr_schema_type(const struct hrr_schema *schema,
                                                            int64_t number, enum hrr_type_kind kind)
{
    uint64_t index = (uint64_t)number - 1;

    return index < schema->type_count && schema->types[index].kind == kind ? &schema->types[index]
                                                                           : NULL;
}

/* The first name that an enum gives to `value`, or NULL. */
const char *hrr_schema_enumerator(const struct hrr_schema_type *type, int64_t value);

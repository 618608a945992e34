#include "archive/read/schema.h"

#include "common/array.h"

#include <stdlib.h>

/* Both records start with a name and a number, and go on with pairs of the same. */
static bool read_description(struct hrr_schema *schema, const struct hrr_value *list,
                             struct hrr_schema_type *type, int64_t *number, struct hrr_error *error)
{
    const struct hrr_value *items = list->list.items;
    size_t count = list->list.count;

    if (count < 2 || count % 2 != 0)
        return hrr_fail(error, HRR_ERROR_INVALID, "a description is incomplete");
    for (size_t i = 0; i < count; i += 2) {
        if (items[i].kind != HRR_VALUE_TEXT ||
            (items[i + 1].kind != HRR_VALUE_UNSIGNED && items[i + 1].kind != HRR_VALUE_SIGNED))
            return hrr_fail(error, HRR_ERROR_INVALID,
                            "a description has a value of the wrong kind");
        if (items[i].bytes.size > HRR_LIMIT_NAME)
            return hrr_fail(error, HRR_ERROR_LIMIT, "a name is longer than %u bytes",
                            HRR_LIMIT_NAME);
    }
    *type = (struct hrr_schema_type){.name = items[0].bytes.data, .member_count = count / 2 - 1};
    *number = items[1].integer;
    type->members = hrr_arena_array(&schema->arena, type->member_count + 1, sizeof *type->members);
    if (!type->members)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < type->member_count; i++) {
        type->members[i].name = items[2 * i + 2].bytes.data;
        type->members[i].number = items[2 * i + 3].integer;
    }
    return true;
}

static bool check_fields(const struct hrr_schema_type *type, struct hrr_error *error)
{
    return type->member_count <= HRR_LIMIT_FIELDS ||
           hrr_fail(error, HRR_ERROR_LIMIT, "a struct or function has more than %u fields",
                    HRR_LIMIT_FIELDS);
}

static int compare_enumerators(const void *first, const void *second)
{
    const struct hrr_schema_member *a = first, *b = second;

    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    /* The names lie in one record, in the order of their declarations. */
    return (a->name > b->name) - (a->name < b->name);
}

bool hrr_schema_add_type(struct hrr_schema *schema, const struct hrr_value *list,
                         struct hrr_error *error)
{
    struct hrr_schema_type type = {0};
    int64_t kind = 0;

    if (!read_description(schema, list, &type, &kind, error) ||
        (kind == HRR_TYPE_STRUCT && !check_fields(&type, error)))
        return false;
    if (!HRR_ARRAY_RESERVE(schema->types, schema->type_capacity, schema->type_count + 1))
        return hrr_fail_memory(error);
    /* A type of an unknown kind keeps its number, and names nothing. */
    if (kind >= HRR_TYPE_ENUM && kind <= HRR_TYPE_STRUCT)
        type.kind = (enum hrr_type_kind)kind;
    if (type.name && type.name[0] == '\0')
        type.name = NULL;
    if (type.kind == HRR_TYPE_ENUM && type.members)
        qsort(type.members, type.member_count, sizeof *type.members, compare_enumerators);
    schema->types[schema->type_count++] = type;
    return true;
}

bool hrr_schema_add_function(struct hrr_schema *schema, const struct hrr_value *list,
                             struct hrr_error *error)
{
    struct hrr_schema_function function = {0};
    size_t count = schema->function_count;

    if (!read_description(schema, list, &function.parameters, &function.result_type, error) ||
        !check_fields(&function.parameters, error))
        return false;
    if (!HRR_ARRAY_RESERVE(schema->functions, schema->function_capacity, count + 1) ||
        !HRR_ARRAY_RESERVE(schema->function_names, schema->name_capacity, count + 1))
        return hrr_fail_memory(error);
    function.parameters.kind = HRR_TYPE_STRUCT;
    schema->functions[count] = function;
    schema->function_names[count] = function.parameters.name;
    schema->function_count++;
    return true;
}

void hrr_schema_free(struct hrr_schema *schema)
{
    free(schema->types);
    free(schema->functions);
    free(schema->function_names);
    hrr_arena_free(&schema->arena);
}

const char *hrr_schema_enumerator(const struct hrr_schema_type *type, int64_t value)
{
    size_t low = 0, high = type->member_count;

    /* Nearly every call ends in hipSuccess. */
    if (high > 0 && type->members[0].number == value)
        return type->members[0].name;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (type->members[middle].number < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < type->member_count && type->members[low].number == value ? type->members[low].name
                                                                          : NULL;
}

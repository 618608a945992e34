#include "archive/tool/export/arguments.h"

#include "archive/tool/export/codecs.h"
#include "model/api/type.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The room for an output lies on the stack. */
#define LARGEST_OUTPUT (1U << 20)

struct expression {
    struct hrr_program *program;
    struct hrr_buffer *out;
    const struct hrr_field *field; /* the nearest that holds the value */
};

static bool append_value(struct expression expression, const struct hrr_type *type,
                         const struct hrr_value *value);

static bool cannot_express(struct expression expression)
{
    return hrr_program_refuse(expression.program, "export cannot write this value of %s in C",
                              expression.field->name);
}

static void append_type(struct hrr_buffer *out, const struct hrr_type *type)
{
    switch (type->shape) {
    case HRR_SHAPE_STRUCT:
    case HRR_SHAPE_UNION:
    case HRR_SHAPE_ENUM:
        hrr_buffer_append_text(out, type->name);
        break;
    case HRR_SHAPE_FLOAT:
        hrr_buffer_append_text(out, type->size == sizeof(float) ? "float" : "double");
        break;
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_CHAR:
    case HRR_SHAPE_BYTE:
        hrr_buffer_printf(out, "%sint%u_t", type->shape == HRR_SHAPE_SIGNED ? "" : "u",
                          8 * type->size);
        break;
    default:
        hrr_buffer_append_text(out, "void *");
        break;
    }
}

static bool append_number(struct expression expression, const struct hrr_type *type,
                          const struct hrr_value *value)
{
    const struct hrr_enumerator *enumerator = type->shape == HRR_SHAPE_ENUM && value->label
                                                  ? hrr_enumerator_by_name(type, value->label)
                                                  : NULL;

    if (enumerator)
        hrr_buffer_append_text(expression.out, enumerator->name);
    else if (value->kind == HRR_VALUE_UNSIGNED)
        hrr_buffer_printf(expression.out, "%" PRIu64 "%s", value->number,
                          value->integer < 0 ? "u" : "");
    else if (value->kind == HRR_VALUE_SIGNED || value->kind == HRR_VALUE_ENUM)
        hrr_buffer_printf(expression.out, "%" PRId64, value->integer);
    else if (value->kind == HRR_VALUE_FLOAT && isfinite(value->real))
        hrr_buffer_printf(expression.out, "%.17g", value->real);
    else
        return cannot_express(expression);
    return true;
}

static bool append_handle(struct expression expression, const struct hrr_type *type,
                          uint64_t handle)
{
    const char *name = hrr_map_get(&expression.program->handles[type->kind], handle);

    if (handle == 0)
        hrr_buffer_append_text(expression.out, "NULL");
    else if (handle < hrr_handle_kinds[type->kind].reserved_below)
        hrr_buffer_printf(expression.out, "(void *)%" PRIu64, handle);
    else if (name)
        hrr_buffer_append_text(expression.out, name);
    else
        return hrr_program_refuse(expression.program,
                                  "its %s is not a %s that an exported call made",
                                  expression.field->name, hrr_handle_kinds[type->kind].name);
    return true;
}

/* The designators of a struct's recorded fields. A member with no name adds none of its own. */
static bool append_fields(struct expression expression, const struct hrr_type *type,
                          const struct hrr_value *record, size_t *count)
{
    if (record->kind != HRR_VALUE_RECORD)
        return cannot_express(expression);
    for (size_t i = 0; i < record->list.count; i++) {
        const struct hrr_value *item = &record->list.items[i];
        struct expression inner = {expression.program, expression.out,
                                   hrr_field_by_name(type, item->name)};
        bool ok;

        if (item->kind == HRR_VALUE_ABSENT)
            continue;
        if (!inner.field)
            return cannot_express(expression);
        if (strcmp(inner.field->name, "union") == 0) {
            ok = append_fields(inner, inner.field->type, item, count);
        } else {
            hrr_buffer_printf(expression.out, "%s.%s = ", (*count)++ ? ", " : "",
                              inner.field->name);
            ok = append_value(inner, inner.field->type, item);
        }
        if (!ok)
            return false;
    }
    return true;
}

static bool append_struct(struct expression expression, const struct hrr_type *type,
                          const struct hrr_value *record)
{
    size_t count = 0;

    hrr_buffer_append_text(expression.out, "{");
    if (!append_fields(expression, type, record, &count))
        return false;
    hrr_buffer_append_text(expression.out, count ? "}" : "0}");
    return true;
}

static bool append_elements(struct expression expression, const struct hrr_type *element,
                            const struct hrr_value *value)
{
    bool is_list = value->kind == HRR_VALUE_LIST;

    if (element->size == 1 && (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES)) {
        hrr_buffer_append_text(expression.out, "{");
        hrr_append_literal(expression.out, value->bytes.data, value->bytes.size);
        return hrr_buffer_append_text(expression.out, "}") ||
               hrr_fail_memory(expression.program->error);
    }
    hrr_buffer_append_text(expression.out, is_list && value->list.count == 0 ? "{0" : "{");
    for (size_t i = 0; i < (is_list ? value->list.count : 1); i++) {
        hrr_buffer_append_text(expression.out, i ? ", " : "");
        if (!append_value(expression, element, is_list ? &value->list.items[i] : value))
            return false;
    }
    hrr_buffer_append_text(expression.out, "}");
    return true;
}

/* The one arm that a union holds, if that is a number. */
static const struct hrr_value *number_in(const struct hrr_type *type, const struct hrr_value *value)
{
    for (size_t i = 0; type->shape == HRR_SHAPE_UNION && i < hrr_value_count(value); i++) {
        const struct hrr_value *arm = hrr_value_at(value, i);

        if (arm->kind == HRR_VALUE_UNSIGNED || arm->kind == HRR_VALUE_SIGNED)
            return arm;
    }
    return NULL;
}

/* The tables know what a pointer leads to, but not its type in C, so it goes as a `void *`. */
static bool append_pointer(struct expression expression, const struct hrr_type *element,
                           const struct hrr_value *value)
{
    bool is_kept = expression.field->flags & HRR_FIELD_KEPT;
    const struct hrr_value *number = number_in(element, value);

    /* No header declares a union that only the manifest describes. */
    if (number) {
        hrr_buffer_printf(expression.out, "(void *)(uint64_t[%u]){%" PRIu64 "u}",
                          element->size / 8 + 1, number->number);
        return true;
    }
    hrr_buffer_append_text(expression.out, is_kept ? "kept((" : "(void *)(");
    append_type(expression.out, element);
    hrr_buffer_append_text(expression.out, "[])");
    if (!append_elements(expression, element, value))
        return false;
    if (is_kept)
        hrr_buffer_printf(expression.out, ", %zu)", hrr_value_count(value) * element->size);
    return true;
}

static bool append_value(struct expression expression, const struct hrr_type *type,
                         const struct hrr_value *value)
{
    if (value->kind == HRR_VALUE_UNREADABLE)
        return hrr_program_refuse(expression.program, "its %s could not be read while recording",
                                  expression.field->name);
    if (value->kind == HRR_VALUE_NULL || type->shape == HRR_SHAPE_OPAQUE) {
        hrr_buffer_append_text(expression.out, "NULL");
        return true;
    }
    switch (type->shape) {
    case HRR_SHAPE_CODEC:
        return hrr_program_append_codec(expression.program, expression.out, expression.field,
                                        value);
    case HRR_SHAPE_HANDLE:
        return append_handle(expression, type, hrr_value_number(value, 0));
    case HRR_SHAPE_ADDRESS:
        hrr_program_append_address(expression.program, expression.out, hrr_value_number(value, 0));
        return true;
    case HRR_SHAPE_STRING:
        if (value->kind != HRR_VALUE_TEXT)
            return cannot_express(expression);
        hrr_append_literal(expression.out, value->bytes.data, value->bytes.size);
        return true;
    case HRR_SHAPE_CALLBACK:
        return hrr_program_refuse(expression.program,
                                  "it takes a function of the recorded program");
    case HRR_SHAPE_POINTER:
        return append_pointer(expression, type->element, value);
    case HRR_SHAPE_ARRAY:
        return append_elements(expression, type->element, value);
    case HRR_SHAPE_STRUCT:
    case HRR_SHAPE_UNION:
        return append_struct(expression, type, value);
    default:
        return append_number(expression, type, value);
    }
}

static bool bind_handle(struct hrr_program *program, const struct hrr_type *type,
                        const struct hrr_value *handle, const char *name)
{
    return (name && hrr_map_put(&program->handles[type->kind], hrr_value_number(handle, 0),
                                (void *)name)) ||
           hrr_fail_memory(program->error);
}

/* A variable for the handle or handles that the call returns. */
static bool append_new_handles(struct expression expression, const struct hrr_meaning *meaning,
                               uint64_t count)
{
    struct hrr_program *program = expression.program;
    const struct hrr_type *type = expression.field->type->element;
    const struct hrr_value *output =
        hrr_value_find(&program->call->outputs, expression.field->name);
    const char *name = hrr_program_name(
        program, type->name,
        hrr_value_text(hrr_meaning_input(meaning, program->call, HRR_ROLE_NAME), NULL));

    hrr_buffer_printf(expression.out, "(void *)&%s", name);
    if (!expression.field->count_from) {
        hrr_buffer_printf(&program->declarations, "static void *%s;\n", name);
        return bind_handle(program, type, output, name);
    }
    hrr_buffer_printf(&program->declarations, "static void *%s[%" PRIu64 "];\n", name,
                      count + !count);
    for (size_t i = 0; i < hrr_value_count(output) && i < count; i++) {
        if (!bind_handle(program, type, hrr_value_at(output, i),
                         hrr_arena_printf(&program->arena, "%s[%zu]", name, i)))
            return false;
    }
    return true;
}

/* A variable for the address that the call returns, alone or in a struct that it may also read. */
static bool append_new_address(struct expression expression, const struct hrr_meaning *meaning,
                               const struct hrr_value *input, const char **address)
{
    struct hrr_program *program = expression.program;
    const struct hrr_type *type = expression.field->type->element;
    const char *name =
        hrr_program_name(program, hrr_memory_kind_name(hrr_memory_kind_of(meaning)), NULL);

    if (type->shape == HRR_SHAPE_ADDRESS) {
        hrr_buffer_printf(&program->declarations, "static char *%s;\n", name);
        hrr_buffer_printf(expression.out, "(void *)&%s", name);
        *address = name;
        return true;
    }
    hrr_buffer_printf(&program->declarations, "static %s %s;\n", type->name, name);
    *address = hrr_arena_printf(&program->arena, "(char *)%s.%s", name,
                                hrr_field_by_role(type, HRR_ROLE_ADDRESS)->name);
    hrr_buffer_printf(expression.out, "(%s = (%s)", name, type->name);
    if (input->kind == HRR_VALUE_ABSENT)
        hrr_buffer_append_text(expression.out, "{0}");
    else if (!append_struct(expression, type, input))
        return false;
    hrr_buffer_printf(expression.out, ", &%s)", name);
    return true;
}

static bool returns_address(const struct hrr_field *field)
{
    const struct hrr_type *target = field->type->element;

    return target->shape == HRR_SHAPE_STRUCT
               ? field->role && hrr_field_by_role(target, HRR_ROLE_ADDRESS)
               : field->role == HRR_ROLE_ADDRESS;
}

static bool append_output(struct expression expression, const struct hrr_meaning *meaning,
                          const struct hrr_value *input, const char **address)
{
    const struct hrr_field *field = expression.field;
    const struct hrr_type *target = field->type->element;
    uint64_t count = field->count ? field->count : 1;

    if (field->count_from)
        count = hrr_value_number(
            hrr_value_find(&expression.program->call->inputs,
                           meaning->signature->arguments->fields[field->count_from - 1].name),
            0);
    if (count > LARGEST_OUTPUT / (target->size + 1))
        return cannot_express(expression);
    if (target->shape == HRR_SHAPE_HANDLE)
        return append_new_handles(expression, meaning, count);
    if (returns_address(field))
        return append_new_address(expression, meaning, input, address);
    if (input->kind != HRR_VALUE_ABSENT)
        return append_value(expression, field->type, input);
    hrr_buffer_printf(expression.out, "UNUSED(%" PRIu64 ")", count * target->size);
    return true;
}

static bool append_parameter(struct expression expression, const struct hrr_meaning *meaning,
                             const char **address)
{
    static const struct hrr_value absent = {.kind = HRR_VALUE_ABSENT};
    const struct hrr_field *field = expression.field;
    const struct hrr_value *input = hrr_value_find(&expression.program->call->inputs, field->name);

    if (!input)
        input = &absent;
    if ((field->flags & HRR_FIELD_OUT) && field->type->shape == HRR_SHAPE_POINTER &&
        input->kind != HRR_VALUE_NULL)
        return append_output(expression, meaning, input, address);
    if (field->type->shape == HRR_SHAPE_STRUCT)
        hrr_buffer_printf(expression.out, "(%s)", field->type->name);
    return append_value(expression, field->type, input);
}

bool hrr_program_append_arguments(struct hrr_program *program, struct hrr_buffer *out,
                                  const struct hrr_meaning *meaning, const char **address)
{
    const struct hrr_type *parameters = meaning->signature->arguments;

    for (uint32_t i = 0; i < parameters->length; i++) {
        hrr_buffer_append_text(out, i ? ", " : "");
        if (!append_parameter((struct expression){program, out, &parameters->fields[i]}, meaning,
                              address))
            return false;
    }
    return true;
}

#include "codegen/model/ctype.h"

#include "codegen/base/text.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SUFFIXES 8
#define LONGEST_ARRAY (1u << 20)

static const struct hrr_builtin builtins[] = {
    {"void", HRR_SHAPE_VOID, 0},       {"function", HRR_SHAPE_CALLBACK, 0},
    {"char", HRR_SHAPE_CHAR, 1},       {"bool", HRR_SHAPE_UNSIGNED, 1},
    {"int8_t", HRR_SHAPE_SIGNED, 1},   {"uint8_t", HRR_SHAPE_UNSIGNED, 1},
    {"int16_t", HRR_SHAPE_SIGNED, 2},  {"uint16_t", HRR_SHAPE_UNSIGNED, 2},
    {"int32_t", HRR_SHAPE_SIGNED, 4},  {"uint32_t", HRR_SHAPE_UNSIGNED, 4},
    {"int", HRR_SHAPE_SIGNED, 4},      {"unsigned int", HRR_SHAPE_UNSIGNED, 4},
    {"int64_t", HRR_SHAPE_SIGNED, 8},  {"uint64_t", HRR_SHAPE_UNSIGNED, 8},
    {"size_t", HRR_SHAPE_UNSIGNED, 8}, {"float", HRR_SHAPE_FLOAT, 4},
    {"double", HRR_SHAPE_FLOAT, 8},
};

const struct hrr_builtin *hrr_builtin_find(const char *name)
{
    for (size_t i = 0; i < HRR_COUNT(builtins); i++) {
        if (hrr_text_is(builtins[i].name, name))
            return &builtins[i];
    }
    return NULL;
}

struct hrr_ctype *hrr_ctype_named(const char *name)
{
    struct hrr_ctype *type = HRR_NEW(struct hrr_ctype);

    type->name = name;
    return type;
}

struct hrr_ctype *hrr_ctype_pointer(const struct hrr_ctype *element)
{
    struct hrr_ctype *type = HRR_NEW(struct hrr_ctype);

    *type = (struct hrr_ctype){.kind = HRR_CTYPE_POINTER, .element = element};
    return type;
}

struct hrr_ctype *hrr_ctype_array(const struct hrr_ctype *element, uint32_t length)
{
    struct hrr_ctype *type = HRR_NEW(struct hrr_ctype);

    *type = (struct hrr_ctype){.kind = HRR_CTYPE_ARRAY, .element = element, .length = length};
    return type;
}

static bool take(const char **text, const char *token)
{
    *text += strspn(*text, " ");
    if (!hrr_text_starts(*text, token))
        return false;
    *text += strlen(token);
    return true;
}

static struct hrr_ctype *parse_length(const char **text, const struct hrr_ctype *element)
{
    char *end;
    unsigned long length = strtoul(*text, &end, 10);

    if (end == *text || *end != ']' || length > LONGEST_ARRAY)
        return NULL;
    *text = end + 1;
    return hrr_ctype_array(element, (uint32_t)length);
}

const struct hrr_ctype *hrr_ctype_parse(const char *text)
{
    bool is_const = take(&text, "const ");
    size_t length = strcspn(text, "*[");
    struct hrr_ctype *type;

    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length == 0)
        return NULL;
    type = hrr_ctype_named(hrr_pool_slice(text, length));
    type->is_const = is_const;
    text += length;
    for (int i = 0; type && i < MOST_SUFFIXES; i++) {
        if (take(&text, "*"))
            type = hrr_ctype_pointer(type);
        else if (take(&text, "const"))
            type->is_const = true;
        else if (take(&text, "["))
            type = parse_length(&text, type);
    }
    return *text ? NULL : type;
}

const char *hrr_ctype_spell(const struct hrr_ctype *type)
{
    const char *left;

    if (type->kind == HRR_CTYPE_NAME)
        return type->is_const ? hrr_pool_printf("const %s", type->name) : type->name;
    left = hrr_ctype_spell(type->element);
    if (type->kind == HRR_CTYPE_ARRAY)
        return hrr_pool_printf("%s[%u]", left, type->length);
    return hrr_pool_printf("%s%s%s", left, hrr_text_ends(left, "*") ? "*" : " *",
                           type->is_const ? "const" : "");
}

const char *hrr_ctype_base(const struct hrr_ctype *type)
{
    while (type->element)
        type = type->element;
    return type->name;
}

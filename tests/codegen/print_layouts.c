/* Prints what the generated tables say of one release, as macro calls that a compiler can check. */
#include "generated/hrr_api.h"
#include "model/api/lookup.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_type(const struct hrr_type *type);

/* `path` leads from the struct `outer` to `type`, which lies `base` bytes into it. */
static void print_fields(const char *outer, const char *path, uint32_t base,
                         const struct hrr_type *type)
{
    for (uint32_t i = 0; i < type->length; i++) {
        const struct hrr_field *field = &type->fields[i];
        bool is_unnamed = strcmp(field->name, "union") == 0;
        char inner[256];

        snprintf(inner, sizeof(inner), "%s%s.", path, field->name);
        if (!is_unnamed)
            printf("FIELD(%s, %s%s, %u, %u)\n", outer, path, field->name, base + field->offset,
                   field->type->size);
        if (field->type->fields)
            print_fields(outer, is_unnamed ? path : inner, base + field->offset, field->type);
        else
            print_type(field->type);
    }
}

static void print_type(const struct hrr_type *type)
{
    if (type->element)
        print_type(type->element);
    if (type->fields || type->enumerators)
        printf("SIZE(%s, %u)\n", type->name, type->size);
    if (type->fields)
        print_fields(type->name, "", 0, type);
    for (uint32_t i = 0; type->enumerators && i < type->length; i++)
        printf("VALUE(%s, %" PRId64 ")\n", type->enumerators[i].name, type->enumerators[i].value);
}

static void print_function(const char *name, const struct hrr_signature *signature)
{
    const struct hrr_type *arguments = signature->arguments;

    printf("FUNCTION(%s, %u, %u)\n", name, arguments->length, signature->result->type->size);
    print_type(signature->result->type);
    for (uint32_t i = 0; i < arguments->length; i++) {
        const struct hrr_type *type = arguments->fields[i].type;

        printf("PARAMETER(%s, %u, %u, %d, %u)\n", name, i, type->size,
               type->shape == HRR_SHAPE_FLOAT,
               type->shape == HRR_SHAPE_POINTER ? type->element->size : 0);
        print_type(type);
    }
}

int main(int argc, char **argv)
{
    const struct hrr_release *release = argc == 2 ? hrr_release_find(argv[1]) : NULL;

    for (unsigned i = 0; release && i < HRR_API_COUNT; i++) {
        if (release->signatures[i].declared)
            print_function(hrr_functions[i].name, &release->signatures[i]);
    }
    return release ? 0 : 2;
}

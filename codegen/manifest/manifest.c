#include "codegen/manifest/manifest.h"

#include "codegen/base/text.h"
#include "common/array.h"
#include "common/number.h"

#include <string.h>

const char *const hrr_class_names[HRR_CLASS_LIMIT] = {
    "real", "manual", "noop", "unreplayable", "unclassified",
};

/* Whether no other file has had this entry. */
static bool claim(struct hrr_manifest *manifest, const struct hrr_node *node)
{
    const struct hrr_origin *first = hrr_index_get(&manifest->origins, node->origin.key);

    if (first)
        hrr_refuse(&node->origin, "duplicate key; the first is at %s:%u", first->file, first->line);
    else
        hrr_index_put(&manifest->origins, node->origin.key, &node->origin);
    return !first;
}

/* A word becomes a C constant in capitals, so case must not tell two apart. */
static bool claim_word(struct hrr_manifest *manifest, const struct hrr_node *node)
{
    if (!hrr_text_is_identifier(node->name) ||
        strpbrk(node->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL)
        hrr_refuse(&node->origin, "a name must be of small letters, digits and '_'");
    return claim(manifest, node);
}

/* The generated constants of a kind include HRR_KIND_NONE, HRR_KIND_COUNT or both. */
static void refuse_reserved(const struct hrr_node *node, const char *reserved)
{
    if (hrr_list_holds(hrr_list_split(reserved, ' '), node->name))
        hrr_refuse(&node->origin, "the generated code has a constant of this name; choose another");
}

static void put_function(struct hrr_manifest *manifest, const struct hrr_function_entry *entry)
{
    const struct hrr_function_entry *first = hrr_index_get(&manifest->functions, entry->name);

    if (!hrr_text_is_identifier(entry->name))
        hrr_refuse(&entry->origin, "'%s' is no name in C", entry->name);
    else if (first)
        hrr_refuse(&entry->origin, "a function has one class, and this one is also %s at %s:%u",
                   first->origin.key, first->origin.file, first->origin.line);
    else
        hrr_index_put(&manifest->functions, entry->name, entry);
}

static void add_function(struct hrr_manifest *manifest, const struct hrr_node *node, unsigned class)
{
    if (claim(manifest, node))
        put_function(manifest, hrr_function_entry_parse(node, (enum hrr_class) class));
}

static void add_alias(struct hrr_manifest *manifest, const struct hrr_node *node,
                      unsigned per_thread)
{
    struct hrr_function_entry *entry = HRR_NEW(struct hrr_function_entry);

    entry->name = node->name;
    entry->origin = node->origin;
    entry->base = hrr_node_text(node);
    entry->per_thread = per_thread;
    if (entry->base && claim(manifest, node))
        put_function(manifest, entry);
}

static void add_handle(struct hrr_manifest *manifest, const struct hrr_node *node, unsigned unused)
{
    struct hrr_handle_entry *entry = HRR_NEW(struct hrr_handle_entry);
    const struct hrr_node *reserved = hrr_node_get(node, "reserved_below");
    struct hrr_error error;

    (void)unused;
    hrr_node_expect_keys(node, "types reserved_below untranslatable");
    entry->name = node->name;
    entry->types = hrr_node_names(hrr_node_get(node, "types"));
    entry->untranslatable = hrr_node_prose(hrr_node_get(node, "untranslatable"));
    if (hrr_node_text(reserved) &&
        !hrr_number_parse(reserved->text, 0, UINT32_MAX, &entry->reserved_below, &error))
        hrr_refuse(&reserved->origin, "%s", error.message);
    refuse_reserved(node, "count");
    if (claim_word(manifest, node))
        hrr_index_put(&manifest->handles, entry->name, entry);
}

static void add_type(struct hrr_manifest *manifest, const struct hrr_node *node,
                     unsigned is_variant)
{
    struct hrr_type_entry *entry = HRR_NEW(struct hrr_type_entry);
    struct hrr_list fields = {0};

    entry->name = node->name;
    entry->origin = node->origin;
    if (node->kind == HRR_NODE_TEXT && !is_variant)
        entry->whole = hrr_annotation_parse(node);
    else
        fields = hrr_node_entries(node);
    for (size_t i = 0; i < fields.count; i++) {
        const struct hrr_node *field = fields.items[i];

        hrr_index_put(&entry->fields, field->name, hrr_annotation_parse(field));
    }
    if (!hrr_text_is_identifier(entry->name))
        hrr_refuse(&node->origin, "'%s' is no name in C", entry->name);
    if (claim(manifest, node))
        hrr_index_put(is_variant ? &manifest->variants : &manifest->types, entry->name, entry);
}

/* Such as gfx90a or gfx1100: a major version, then a digit each for minor and stepping. */
static bool is_architecture(const char *name)
{
    size_t length = strlen(name);

    if (!hrr_text_starts(name, "gfx") || length < 6 || length > 7)
        return hrr_text_is(name, "default");
    return 3 + strspn(name + 3, "0123456789") >= length - 1 &&
           strchr("0123456789abcdef", name[length - 1]) && name[3] != '0';
}

static void add_bindings(struct hrr_manifest *manifest, const struct hrr_node *role,
                         unsigned unused)
{
    struct hrr_list roles = hrr_list_split("unreachable unreplayable", ' ');
    struct hrr_list architectures = hrr_node_entries(role);

    (void)unused;
    if (!hrr_list_holds(roles, role->name))
        hrr_refuse_unknown(&role->origin, "role", role->name, roles);
    if (architectures.count == 0)
        hrr_refuse(&role->origin, "the role names no architecture");
    for (size_t i = 0; i < architectures.count; i++) {
        const struct hrr_node *node = architectures.items[i];
        struct hrr_binding_entry *entry = HRR_NEW(struct hrr_binding_entry);

        *entry = (struct hrr_binding_entry){role->name, node->name, hrr_node_names(node)};
        if (!is_architecture(node->name))
            hrr_refuse(&node->origin,
                       "malformed architecture '%s'; write one as gfx90a, or 'default'",
                       node->name);
        if (claim(manifest, node))
            hrr_index_put(&manifest->bindings, hrr_pool_printf("%s %s", role->name, node->name),
                          entry);
    }
}

static void add_word(struct hrr_manifest *manifest, const struct hrr_node *node, unsigned kind)
{
    static const char *const reserved[HRR_WORD_KINDS] = {
        [HRR_WORD_EFFECT] = "none count",
        [HRR_WORD_ROLE] = "none",
        [HRR_WORD_TRAIT] = "",
        [HRR_WORD_CODEC] = "count",
    };

    refuse_reserved(node, reserved[kind]);
    if (claim_word(manifest, node))
        hrr_index_put(&manifest->words[kind], node->name,
                      hrr_word_parse(node, (enum hrr_word_kind)kind));
}

static const struct {
    const char *name;
    void (*add)(struct hrr_manifest *manifest, const struct hrr_node *entry, unsigned detail);
    unsigned detail;
} sections[] = {
    {"real", add_function, HRR_CLASS_REAL},
    {"manual", add_function, HRR_CLASS_MANUAL},
    {"noop", add_function, HRR_CLASS_NOOP},
    {"unreplayable", add_function, HRR_CLASS_UNREPLAYABLE},
    {"aliases", add_alias, false},
    {"per_thread", add_alias, true},
    {"handles", add_handle, 0},
    {"types", add_type, false},
    {"variants", add_type, true},
    {"architectures", add_bindings, 0},
    {"effects", add_word, HRR_WORD_EFFECT},
    {"roles", add_word, HRR_WORD_ROLE},
    {"traits", add_word, HRR_WORD_TRAIT},
    {"codecs", add_word, HRR_WORD_CODEC},
};

void hrr_manifest_add(struct hrr_manifest *manifest, const char *file, const char *text)
{
    const struct hrr_node *root = hrr_node_parse(file, text);
    struct hrr_list names = {0};

    manifest->unreadable |= !root;
    for (size_t i = 0; i < HRR_COUNT(sections); i++) {
        struct hrr_list entries = hrr_node_entries(hrr_node_get(root, sections[i].name));

        for (size_t j = 0; j < entries.count; j++)
            sections[i].add(manifest, entries.items[j], sections[i].detail);
        hrr_list_add(&names, sections[i].name);
    }
    hrr_node_expect_keys(root, hrr_text_join(names, " "));
}

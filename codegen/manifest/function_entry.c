#include "codegen/base/text.h"
#include "codegen/manifest/manifest.h"

static const char *read_identifier(const struct hrr_node *node)
{
    const char *text = hrr_node_text(node);

    if (text && !hrr_text_is_identifier(text))
        hrr_refuse(&node->origin, "'%s' is no name in C", text);
    return text;
}

static const struct hrr_ctype *read_type(const struct hrr_node *node)
{
    const char *text = hrr_node_text(node);
    const struct hrr_ctype *type = text ? hrr_ctype_parse(text) : NULL;

    if (text && !type)
        hrr_refuse(&node->origin, "'%s' is no type", text);
    return type ? type : hrr_ctype_named("int");
}

static const struct hrr_definition *read_signature(const char *name, const struct hrr_node *node)
{
    struct hrr_definition *function = HRR_NEW(struct hrr_definition);
    struct hrr_list parameters = hrr_node_entries(hrr_node_get(node, "params"));

    function->name = name;
    function->origin = node->origin;
    function->type = read_type(hrr_node_get(node, "returns"));
    for (size_t i = 0; i < parameters.count; i++) {
        const struct hrr_node *parameter = parameters.items[i];
        struct hrr_member *member = HRR_NEW(struct hrr_member);

        if (!hrr_text_is_identifier(parameter->name))
            hrr_refuse(&parameter->origin, "'%s' is no name in C", parameter->name);
        member->name = parameter->name;
        member->type = read_type(parameter);
        hrr_list_add(&function->members, member);
    }
    return function;
}

static const struct hrr_declaration *read_declaration(const char *name, const struct hrr_node *node)
{
    struct hrr_declaration *declaration;

    if (!node)
        return NULL;
    hrr_node_expect_keys(node, "like returns params since until");
    declaration = HRR_NEW(struct hrr_declaration);
    declaration->origin = node->origin;
    declaration->like = hrr_node_text(hrr_node_get(node, "like"));
    declaration->since = hrr_node_series(hrr_node_get(node, "since"));
    declaration->until = hrr_node_series(hrr_node_get(node, "until"));
    if (declaration->like ? hrr_node_get(node, "returns") || hrr_node_get(node, "params")
                          : !hrr_node_get(node, "returns"))
        hrr_refuse(&node->origin, "give either 'like', or 'returns' and any 'params'");
    if (!declaration->like)
        declaration->signature = read_signature(name, node);
    return declaration;
}

static void check_class(const struct hrr_function_entry *entry)
{
    const char *name = hrr_class_names[entry->replay_class];
    bool is_manual = entry->replay_class == HRR_CLASS_MANUAL;
    bool is_replayed = is_manual || entry->replay_class == HRR_CLASS_REAL;

    if (!is_replayed && !entry->reason)
        hrr_refuse(&entry->origin, "a function of class %s needs a 'reason'", name);
    if (entry->replay_class == HRR_CLASS_UNREPLAYABLE && entry->capture)
        hrr_refuse(&entry->origin, "an unreplayable function cannot have a capture hook, which "
                                   "would skip the warning at capture");
    if (is_manual && (entry->replay != NULL) == entry->pending)
        hrr_refuse(&entry->origin, "a manual function needs either 'replay' or 'pending: true'");
    if (!is_manual && (entry->replay || entry->pending))
        hrr_refuse(&entry->origin, "'replay' and 'pending' are for class manual, not %s", name);
}

struct hrr_function_entry *hrr_function_entry_parse(const struct hrr_node *node,
                                                    enum hrr_class replay_class)
{
    struct hrr_function_entry *entry = HRR_NEW(struct hrr_function_entry);
    struct hrr_list parameters = hrr_node_entries(hrr_node_get(node, "params"));
    const struct hrr_node *effect = hrr_node_get(node, "effect");

    hrr_node_expect_keys(node, "params returns reason effect traits capture replay pending "
                               "mangled declare trust_slot");
    *entry = (struct hrr_function_entry){
        .name = node->name,
        .origin = node->origin,
        .replay_class = replay_class,
        .pending = hrr_node_flag(hrr_node_get(node, "pending")),
        .reason = hrr_node_prose(hrr_node_get(node, "reason")),
        .trust_slot = hrr_node_prose(hrr_node_get(node, "trust_slot")),
        .mangled = read_identifier(hrr_node_get(node, "mangled")),
        .capture = read_identifier(hrr_node_get(node, "capture")),
        .replay = read_identifier(hrr_node_get(node, "replay")),
        .traits = hrr_node_names(hrr_node_get(node, "traits")),
        .returns = hrr_annotation_parse(hrr_node_get(node, "returns")),
        .declaration = read_declaration(node->name, hrr_node_get(node, "declare")),
    };
    entry->states_effect = hrr_node_text(effect) != NULL;
    if (entry->states_effect && !hrr_text_is(effect->text, "none"))
        entry->effect = effect;
    for (size_t i = 0; i < parameters.count; i++) {
        const struct hrr_node *parameter = parameters.items[i];

        hrr_index_put(&entry->parameters, parameter->name, hrr_annotation_parse(parameter));
    }
    check_class(entry);
    return entry;
}

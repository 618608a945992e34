#include "model/graph/settings.h"

#include "common/array.h"

#include <stdlib.h>
#include <string.h>

struct named_kind {
    const char *name;
    enum hrr_node_kind kind;
};

/* By the type of a call's settings, or for hipGraphNodeParams by the enumerator of its tag. */
static const struct named_kind named_kinds[] = {
    {"hipKernelNodeParams", HRR_NODE_KERNEL},
    {"hipMemcpy3DParms", HRR_NODE_COPY},
    {"HIP_MEMCPY3D", HRR_NODE_COPY},
    {"hipMemsetParams", HRR_NODE_FILL},
    {"HIP_MEMSET_NODE_PARAMS", HRR_NODE_FILL},
    {"hipHostNodeParams", HRR_NODE_HOST},
    {"hipMemAllocNodeParams", HRR_NODE_ALLOCATE},
    {"hipGraphNodeTypeKernel", HRR_NODE_KERNEL},
    {"hipGraphNodeTypeMemcpy", HRR_NODE_COPY},
    {"hipGraphNodeTypeMemset", HRR_NODE_FILL},
    {"hipGraphNodeTypeHost", HRR_NODE_HOST},
    {"hipGraphNodeTypeGraph", HRR_NODE_CHILD},
    {"hipGraphNodeTypeEmpty", HRR_NODE_EMPTY},
    {"hipGraphNodeTypeWaitEvent", HRR_NODE_WAIT_EVENT},
    {"hipGraphNodeTypeEventRecord", HRR_NODE_RECORD_EVENT},
    {"hipGraphNodeTypeMemAlloc", HRR_NODE_ALLOCATE},
    {"hipGraphNodeTypeMemFree", HRR_NODE_FREE},
};

const char *hrr_node_kind_name(enum hrr_node_kind kind)
{
    static const char *const names[] = {
        [HRR_NODE_EMPTY] = "empty",
        [HRR_NODE_KERNEL] = "kernel",
        [HRR_NODE_COPY] = "copy",
        [HRR_NODE_FILL] = "fill",
        [HRR_NODE_HOST] = "host",
        [HRR_NODE_RECORD_EVENT] = "record_event",
        [HRR_NODE_WAIT_EVENT] = "wait_event",
        [HRR_NODE_ALLOCATE] = "allocate",
        [HRR_NODE_FREE] = "free",
        [HRR_NODE_CHILD] = "child",
        [HRR_NODE_OTHER] = "other",
    };

    return names[kind];
}

static enum hrr_node_kind kind_of_settings(const struct hrr_value *settings)
{
    const struct hrr_value *tag = hrr_value_find(settings, "type");
    const char *name = tag && tag->kind == HRR_VALUE_ENUM ? tag->label : settings->label;

    for (size_t i = 0; name && i < HRR_COUNT(named_kinds); i++) {
        if (strcmp(named_kinds[i].name, name) == 0)
            return named_kinds[i].kind;
    }
    return HRR_NODE_OTHER;
}

static enum hrr_node_kind kind_of_captured(const struct hrr_meaning *meaning)
{
    switch (meaning->effect) {
    case HRR_EFFECT_LAUNCH:
        return HRR_NODE_KERNEL;
    case HRR_EFFECT_COPY:
        return HRR_NODE_COPY;
    case HRR_EFFECT_FILL:
        return HRR_NODE_FILL;
    case HRR_EFFECT_ALLOCATE:
        return HRR_NODE_ALLOCATE;
    case HRR_EFFECT_RELEASE:
        return HRR_NODE_FREE;
    case HRR_EFFECT_CALL_HOST:
        return HRR_NODE_HOST;
    default:
        return HRR_NODE_OTHER;
    }
}

static bool is_captured(const struct hrr_meaning *meaning)
{
    return meaning->effect != HRR_EFFECT_ADD_NODE && meaning->effect != HRR_EFFECT_SET_NODE;
}

/* The kind of node that a call adds, sets or is captured as. */
static enum hrr_node_kind node_kind_of(const struct hrr_call *call,
                                       const struct hrr_meaning *meaning)
{
    const struct hrr_value *settings = hrr_meaning_input(meaning, call, HRR_ROLE_SETTINGS);

    if (is_captured(meaning))
        return kind_of_captured(meaning);
    if (settings)
        return kind_of_settings(settings);
    if (hrr_meaning_input(meaning, call, HRR_ROLE_CHILD))
        return HRR_NODE_CHILD;
    if (hrr_meaning_input(meaning, call, HRR_ROLE_EVENT))
        return meaning->traits & HRR_TRAIT_WAITS ? HRR_NODE_WAIT_EVENT : HRR_NODE_RECORD_EVENT;
    if (meaning->traits & HRR_TRAIT_COPIES)
        return HRR_NODE_COPY;
    return meaning->traits & HRR_TRAIT_FREES ? HRR_NODE_FREE : HRR_NODE_EMPTY;
}

static uint64_t find_graph(const struct hrr_value *value)
{
    uint64_t graph = 0;

    if (value && value->kind == HRR_VALUE_HANDLE)
        return value->number;
    for (size_t i = 0; graph == 0 && i < hrr_value_count(value); i++)
        graph = find_graph(hrr_value_at(value, i));
    return graph;
}

uint64_t hrr_node_child_of(const struct hrr_call *call, const struct hrr_meaning *meaning)
{
    const struct hrr_value *child = hrr_meaning_input(meaning, call, HRR_ROLE_CHILD);

    return find_graph(child ? child : hrr_meaning_input(meaning, call, HRR_ROLE_SETTINGS));
}

/* Copying runs twice: with no room, it only measures. */
struct copier {
    struct hrr_value *items;
    char *bytes;
    size_t item_count;
    size_t size;
};

static const void *copy_bytes(struct copier *copier, const void *data, size_t size)
{
    char *copy = copier->bytes ? copier->bytes + copier->size : NULL;

    copier->size += size + 1;
    if (copy) {
        memcpy(copy, data, size);
        copy[size] = '\0';
    }
    return copy;
}

static const char *copy_text(struct copier *copier, const char *text)
{
    /* Names are short; a forged one must not be copied at length for every value. */
    return text ? copy_bytes(copier, text, strnlen(text, 255)) : NULL;
}

static struct hrr_value copy_value(struct copier *copier, const struct hrr_value *value)
{
    struct hrr_value *items = copier->items ? copier->items + copier->item_count : NULL;
    size_t count = hrr_value_count(value);
    struct hrr_value copy = *value;

    copy.name = copy_text(copier, value->name);
    copy.label = copy_text(copier, value->label);
    if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES)
        copy.bytes.data = copy_bytes(copier, value->bytes.data, value->bytes.size);
    copier->item_count += count;
    for (size_t i = 0; i < count; i++) {
        struct hrr_value item = copy_value(copier, &value->list.items[i]);

        if (items)
            items[i] = item;
        copy.list.items = items;
    }
    return copy;
}

static struct hrr_call copy_call(struct copier *copier, const struct hrr_call *call)
{
    struct hrr_call copy = *call;

    copy.inputs = copy_value(copier, &call->inputs);
    copy.outputs = copy_value(copier, &call->outputs);
    copy.result = copy_value(copier, &call->result);
    copy.before = copy.after = (struct hrr_value){.kind = HRR_VALUE_RECORD};
    copy.has_before = false;
    return copy;
}

struct hrr_node_settings *hrr_node_settings_new(const struct hrr_call *call,
                                                const struct hrr_meaning *meaning)
{
    struct hrr_node_settings *settings;
    struct copier copier = {0};

    copy_call(&copier, call);
    settings = malloc(sizeof *settings + copier.item_count * sizeof *settings->items + copier.size);
    if (!settings)
        return NULL;
    copier = (struct copier){.items = settings->items,
                             .bytes = (char *)(settings->items + copier.item_count)};
    settings->users = 1;
    settings->call = copy_call(&copier, call);
    settings->meaning = meaning;
    settings->kind = node_kind_of(call, meaning);
    settings->captured = is_captured(meaning);
    return settings;
}

struct hrr_node_settings *hrr_node_settings_share(struct hrr_node_settings *settings)
{
    settings->users++;
    return settings;
}

void hrr_node_settings_release(struct hrr_node_settings *settings)
{
    if (settings && --settings->users == 0)
        free(settings);
}

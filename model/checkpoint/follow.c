#include "model/checkpoint/follow.h"

#include "archive/notes.h"
#include "common/array.h"
#include "common/hash.h"
#include "model/allocations.h"
#include "model/api/type.h"
#include "model/checkpoint/links.h"
#include "model/graph/capture.h"

#include <stdlib.h>

struct followed_call {
    struct hrr_inventory *inventory;
    const struct hrr_call *call;
    struct hrr_operation operation;
    struct hrr_links links;
    struct hrr_object *capture; /* of the graph that the call's stream feeds */
    uint64_t key;
};

static bool returns_handle(const struct hrr_type *type)
{
    return type->shape == HRR_SHAPE_POINTER && type->element->shape == HRR_SHAPE_HANDLE;
}

/* A function with no effect that returns nothing but its status can only be there to set something.
 */
static bool is_setter(const struct hrr_function *function, const struct hrr_signature *signature)
{
    const struct hrr_type *parameters = signature->arguments;

    if (function->effect != HRR_EFFECT_NONE || function->replay_class == HRR_CLASS_NOOP ||
        !hrr_returns_status(signature) ||
        function->traits & (HRR_TRAIT_LOCAL | HRR_TRAIT_CHANGES_DEVICE | HRR_TRAIT_ASKS_ADDRESS))
        return false;
    for (size_t i = 0; i < parameters->length && !(function->traits & HRR_TRAIT_EXPOSES); i++) {
        const struct hrr_field *field = &parameters->fields[i];

        /* Later calls name a texture reference by the address that this one returned. */
        if (field->flags & HRR_FIELD_OUT)
            return field->type->shape == HRR_SHAPE_CODEC &&
                   field->type->kind == HRR_CODEC_TEXTURE_REFERENCE;
    }
    return true;
}

bool hrr_inventory_wants(const struct hrr_function *function, const struct hrr_signature *signature)
{
    const struct hrr_type *parameters = signature->arguments;

    switch (function->effect) {
    case HRR_EFFECT_NONE:
        /* The call that pops a launch's configuration only hands a stream back. */
        for (size_t i = 0; i < parameters->length; i++) {
            const struct hrr_field *field = &parameters->fields[i];

            if (field->flags & HRR_FIELD_OUT && returns_handle(field->type) &&
                field->type->element->kind != HRR_HANDLE_STREAM)
                return true;
        }
        return is_setter(function, signature);
    case HRR_EFFECT_CONFIGURE_LAUNCH:
    case HRR_EFFECT_SET_ARGUMENT:
    case HRR_EFFECT_STREAM_WAIT_EVENT:
    case HRR_EFFECT_WAIT_STREAM:
    case HRR_EFFECT_WAIT_EVENT:
    case HRR_EFFECT_WAIT_DEVICE:
    case HRR_EFFECT_MEASURE:
        return false;
    default:
        return !hrr_effect_is_work(function->effect);
    }
}

/* Gives the step a key, which is its own among the changes to its first object. */
static void set_key(struct followed_call *following, uint64_t what)
{
    const struct hrr_links *links = &following->links;
    const struct hrr_meaning *meaning = &following->operation.meaning;
    uint64_t words[] = {links->changed_count ? links->objects[0]->serial : 0, meaning->effect,
                        meaning->effect ? 0 : meaning->function->base, what};

    following->key = hrr_hash_bytes(words, sizeof words).low | 1;
}

static void change_named(struct followed_call *following, unsigned kind, uint64_t name)
{
    hrr_links_change(&following->links, hrr_object_named(following->inventory, kind, name));
}

/* Ends the objects in a range. Unless `by` is NULL, its call is the one that ends them. */
static void end_range(struct hrr_inventory *inventory, struct hrr_range_map *ranges,
                      uint64_t address, uint64_t size, struct hrr_links *by)
{
    for (struct hrr_range *range; (range = hrr_range_map_overlap(ranges, address, size));) {
        struct hrr_object *object = range->pointer;

        object->references = 0;
        if (by && object->contents != HRR_CONTENTS_IN_GRAPH)
            hrr_links_change(by, object);
        if (ranges == &inventory->allocations)
            end_range(inventory, &inventory->pieces, range->start, range->size, NULL);
        hrr_range_map_remove(ranges, range->start);
    }
}

static struct hrr_object *add_range(struct followed_call *following, struct hrr_range_map *ranges,
                                    uint64_t address, uint64_t size)
{
    struct hrr_links *links = &following->links;
    struct hrr_object *object;

    if (size == 0 || size > UINT64_MAX - address ||
        !(object = hrr_links_make(links, following->call->device)))
        return NULL;
    object->handle = address;
    object->size = size;
    object->contents = HRR_CONTENTS_BYTES;
    end_range(following->inventory, ranges, address, size, NULL);
    links->failed |= !hrr_range_map_insert(ranges, address, size, object, NULL);
    return object;
}

static void follow_allocation(struct followed_call *following,
                              const struct hrr_attachment *allocated)
{
    struct hrr_allocation allocation = hrr_allocation_of(&following->operation, allocated);
    struct hrr_object *object =
        add_range(following, &following->inventory->allocations, allocation.start, allocation.size);

    if (!object)
        return;
    object->device = allocation.device;
    object->is_host = allocation.host;
    following->links.names_device |= allocated->has_device;
    if (allocation.kind == HRR_MEMORY_RESERVED)
        object->contents = HRR_CONTENTS_NONE;
    if (following->capture || following->operation.meaning.effect == HRR_EFFECT_ADD_NODE)
        object->contents = HRR_CONTENTS_IN_GRAPH;
    else
        hrr_links_change(&following->links, object);
}

/* A piece that is marked during a capture is the graph's, and goes unchecked. */
static void follow_mark(struct followed_call *following)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_operation *operation = &following->operation;
    struct hrr_object *piece = NULL;

    if (inventory->model.graphs.captures > 0)
        end_range(inventory, &inventory->pieces, operation->address, operation->size, NULL);
    else if (hrr_object_at(&inventory->allocations, operation->address))
        piece = add_range(following, &inventory->pieces, operation->address, operation->size);
    if (piece)
        piece->contents = HRR_CONTENTS_NONE;
    hrr_links_change(&following->links, piece);
}

/* The first lookup is the one to keep, since calls after it may use the address. */
static void follow_global(struct followed_call *following)
{
    struct hrr_links *links = &following->links;
    uint64_t address = following->operation.address;

    if (links->count == 0 || hrr_object_named(following->inventory, HRR_NAME_GLOBAL, address) ||
        hrr_object_at(&following->inventory->allocations, address))
        return;
    hrr_links_change(links, links->objects[0]);
    hrr_links_name(links, HRR_NAME_GLOBAL, address, links->objects[0]);
}

/* A variable is announced once, by whichever call first lets a kernel reach it. */
static void follow_managed_variables(struct followed_call *following, const struct hrr_value *list)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_value *found = NULL;
    struct hrr_attachment place;

    while ((found = hrr_attachments_next(list, HRR_ATTACHED_MANAGED_VARIABLE, found)) &&
           hrr_attachment_read(found, &place)) {
        const struct hrr_value *note =
            hrr_process_note(inventory->process, "variable", place.variable);
        struct hrr_object *object = add_range(following, &inventory->allocations, place.box.start,
                                              hrr_note_number(note, "size"));

        if (object) {
            object->is_host = true;
            object->note = place.variable;
        }
    }
}

static void follow_reset(struct followed_call *following)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_map *streams = &inventory->names[HRR_HANDLE_STREAM];
    int device = following->call->device;

    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(streams, entry));) {
        struct hrr_object *stream = entry->pointer;

        if (stream->device == device)
            stream->references = 0;
    }
    for (struct hrr_object *object = inventory->objects; object; object = object->next) {
        if (object->references && object->device == device && !object->is_host &&
            hrr_object_at(&inventory->allocations, object->handle) == object)
            end_range(inventory, &inventory->allocations, object->handle, object->size, NULL);
    }
}

static void follow_peers(struct followed_call *following)
{
    const struct hrr_value *peer =
        hrr_meaning_input(&following->operation.meaning, following->call, HRR_ROLE_DEVICE);
    uint64_t name = (uint64_t)following->call->device << 32 | (uint32_t)hrr_value_number(peer, 0);
    struct hrr_object *access = hrr_links_standing(&following->links, HRR_NAME_PEERS, name);

    hrr_links_change(&following->links, access);
    if (access && following->operation.meaning.effect == HRR_EFFECT_DISABLE_PEER)
        access->references = 0;
}

static void follow_configuration(struct followed_call *following)
{
    struct hrr_links *links = &following->links;
    const struct hrr_meaning *meaning = &following->operation.meaning;
    uint32_t thread = following->call->thread;
    struct hrr_object *latest = hrr_object_named(links->inventory, HRR_NAME_CONFIGURATION, thread);

    if (meaning->effect == HRR_EFFECT_CONFIGURE_LAUNCH) {
        struct hrr_object *made = hrr_links_make(links, following->call->device);

        if (made)
            made->outer = latest;
        hrr_links_name(links, HRR_NAME_CONFIGURATION, thread, made);
        hrr_links_change(links, made);
    } else if (meaning->effect == HRR_EFFECT_SET_ARGUMENT) {
        hrr_links_change(links, latest);
    } else if (latest) {
        if (meaning->traits & HRR_TRAIT_CONFIGURED)
            hrr_links_read(links, latest);
        latest->references = 0;
        hrr_links_name(links, HRR_NAME_CONFIGURATION, thread, latest->outer);
    }
}

static void follow_setter(struct followed_call *following)
{
    struct hrr_links *links = &following->links;
    const struct hrr_meaning *meaning = &following->operation.meaning;
    const struct hrr_field *first = meaning->signature->arguments->fields;
    uint64_t address =
        hrr_value_number(hrr_meaning_input(meaning, following->call, HRR_ROLE_ADDRESS), 0);
    uint64_t end =
        address + hrr_value_number(hrr_meaning_input(meaning, following->call, HRR_ROLE_SIZE), 0);
    const struct hrr_range_map *mappings = &links->inventory->mappings;
    bool sets_reference = false;

    /* Kernels use a texture reference with no call that names it. */
    for (size_t i = 0; i < meaning->signature->arguments->length; i++)
        sets_reference |= first[i].type->shape == HRR_SHAPE_CODEC &&
                          first[i].type->kind == HRR_CODEC_TEXTURE_REFERENCE;
    if (links->count && !sets_reference)
        hrr_links_change(links, links->objects[0]);
    else
        hrr_links_change(links, hrr_links_standing(links, HRR_NAME_PROCESS, 0));
    for (const struct hrr_range *range = hrr_range_map_ceiling(mappings, address);
         range && range->start < end; range = hrr_range_map_next(mappings, range))
        hrr_links_change(links, range->pointer);
    set_key(following, links->hash + (uint64_t)following->call->device);
}

static void follow_references(struct followed_call *following)
{
    struct hrr_links *links = &following->links;
    bool returns = returns_handle(following->operation.meaning.signature->arguments->fields->type);
    struct hrr_object *object = returns        ? links->known_output
                                : links->count ? *links->objects
                                               : NULL;

    if (!object)
        return;
    object->references = returns ? object->references + 1 : object->references - 1;
    hrr_links_change(links, object);
}

static void follow_node_change(struct followed_call *following)
{
    const struct hrr_operation *operation = &following->operation;

    if (operation->names_exec)
        change_named(following, HRR_HANDLE_EXEC, operation->exec);
    else
        change_named(following, HRR_HANDLE_NODE, operation->node);
    set_key(following, operation->node);
}

static void follow_effect(struct followed_call *following)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_operation *operation = &following->operation;
    struct hrr_links *links = &following->links;
    struct hrr_links *ender = following->capture ? NULL : links;
    const struct hrr_meaning *meaning = &operation->meaning;

    switch (meaning->effect) {
    case HRR_EFFECT_NONE:
        if (meaning->traits & HRR_TRAIT_COUNTS_REFERENCES)
            follow_references(following);
        else if (!links->released_name.handle && !links->handle_count &&
                 is_setter(meaning->function, meaning->signature))
            follow_setter(following);
        break;
    case HRR_EFFECT_RELEASE:
        end_range(inventory, &inventory->allocations, operation->address, 1, ender);
        break;
    case HRR_EFFECT_MAP:
        hrr_links_change(
            links, add_range(following, &inventory->mappings, operation->address, operation->size));
        break;
    case HRR_EFFECT_UNMAP:
        end_range(inventory, &inventory->mappings, operation->address, operation->size, links);
        break;
    case HRR_EFFECT_MARK_ALLOCATION:
        follow_mark(following);
        break;
    case HRR_EFFECT_MARK_RELEASE: /* The piece stays, so that a later use can be named. */
        hrr_links_change(links, hrr_object_at(&inventory->pieces, operation->address));
        break;
    case HRR_EFFECT_FIND_GLOBAL:
        follow_global(following);
        break;
    case HRR_EFFECT_EXPORT:
        if (links->count) {
            hrr_links_change(links, links->objects[0]);
            set_key(following, links->hash);
        }
        break;
    case HRR_EFFECT_RECORD_EVENT:
        if (!following->capture) {
            change_named(following, HRR_HANDLE_EVENT, operation->event);
            set_key(following, 0);
        }
        break;
    case HRR_EFFECT_SET_NODE:
    case HRR_EFFECT_ENABLE_NODE:
    case HRR_EFFECT_UPDATE_EXEC:
        follow_node_change(following);
        break;
    case HRR_EFFECT_ADD_NODE:
    case HRR_EFFECT_ADD_EDGES:
    case HRR_EFFECT_REMOVE_EDGES:
        change_named(following, HRR_HANDLE_GRAPH, operation->graph);
        if (operation->kind == HRR_WORK_FREE)
            end_range(inventory, &inventory->allocations, operation->address, 1, NULL);
        break;
    case HRR_EFFECT_ENABLE_PEER:
    case HRR_EFFECT_DISABLE_PEER:
        follow_peers(following);
        break;
    case HRR_EFFECT_RESET_DEVICE:
        follow_reset(following);
        break;
    default:
        break;
    }
}

/* The object that a returned handle is a part of, and so ends with. NULL if it stands alone. */
static struct hrr_object *whole_of(const struct followed_call *following, unsigned kind)
{
    const struct hrr_links *links = &following->links;
    const struct hrr_operation *operation = &following->operation;
    struct hrr_object *first = links->count ? links->objects[0] : NULL;

    if (following->capture)
        return following->capture;
    if (kind == HRR_HANDLE_NODE && operation->graph)
        return hrr_object_named(following->inventory, HRR_HANDLE_GRAPH, operation->graph);
    if (kind == HRR_HANDLE_NODE || kind == HRR_HANDLE_FUNCTION ||
        operation->meaning.effect == HRR_EFFECT_FIND_CHILD ||
        (kind == HRR_HANDLE_ARRAY && first && first->contents == HRR_CONTENTS_MIPMAPS))
        return first;
    return NULL;
}

static void describe(const struct hrr_links *links, struct hrr_new_handle name,
                     struct hrr_object *object)
{
    object->handle = name.handle;
    object->is_module = name.kind == HRR_HANDLE_MODULE || name.kind == HRR_HANDLE_LIBRARY;
    object->note = object->is_module ? links->module : 0;
    if (name.kind == HRR_HANDLE_ARRAY)
        object->contents = HRR_CONTENTS_ARRAY;
    else if (name.kind == HRR_HANDLE_MIPMAPPED_ARRAY)
        object->contents = HRR_CONTENTS_MIPMAPS;
    for (size_t axis = 0; axis < HRR_COUNT(object->extent); axis++)
        object->extent[axis] = links->extent[axis] ? links->extent[axis] : 1;
}

static void follow_handles(struct followed_call *following)
{
    struct hrr_links *links = &following->links;

    for (size_t i = 0; i < links->handle_count; i++) {
        struct hrr_new_handle name = links->handles[i];
        struct hrr_object *object = whole_of(following, name.kind);

        if (!object && (object = hrr_links_make(links, following->call->device)))
            describe(links, name, object);
        hrr_links_name(links, name.kind, name.handle, object);
        hrr_links_change(links, object);
    }
    if (!links->released)
        return;
    hrr_links_change(links, links->released);
    hrr_map_remove(&following->inventory->names[links->released_name.kind],
                   links->released_name.handle);
    if (links->released_name.kind != HRR_HANDLE_NODE)
        links->released->references = 0;
}

/* The model knows which graph a stream feeds. A call may begin or end that, so it is asked twice.
 */
static void find_capture(struct followed_call *following)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_operation *operation = &following->operation;
    const struct hrr_graph *graph = hrr_stream_capture_graph(&inventory->model.graphs, operation);

    if (!graph || following->capture)
        return;
    if (operation->meaning.effect == HRR_EFFECT_BEGIN_CAPTURE && operation->names_graph)
        hrr_links_name(&following->links, HRR_NAME_CAPTURE, graph->serial,
                       hrr_object_named(inventory, HRR_HANDLE_GRAPH, operation->graph));
    following->capture = hrr_links_standing(&following->links, HRR_NAME_CAPTURE, graph->serial);
}

static bool feed_model(struct followed_call *following, struct hrr_error *error)
{
    struct hrr_inventory *inventory = following->inventory;
    const struct hrr_call *call = following->call;
    struct hrr_operation *operation = &following->operation;

    if (!hrr_model_read(&inventory->model, &inventory->meanings[call->api_index], call, operation,
                        error))
        return false;
    if (operation->meaning.effect == HRR_EFFECT_NONE)
        return true;
    if (inventory->model.graphs.captures == 0)
        inventory->capturing_since = call->index;
    if (operation->meaning.effect != HRR_EFFECT_CONFIGURE_LAUNCH)
        find_capture(following);

    bool succeeded = hrr_model_pass(&inventory->model, operation, error);
    if (succeeded && operation->meaning.effect != HRR_EFFECT_CONFIGURE_LAUNCH)
        find_capture(following);
    return succeeded;
}

static void follow(struct followed_call *following)
{
    const struct hrr_operation *operation = &following->operation;
    const struct hrr_meaning *meaning = &operation->meaning;
    struct hrr_attachment allocated;
    struct hrr_links *links = &following->links;
    bool configures = meaning->effect == HRR_EFFECT_CONFIGURE_LAUNCH ||
                      meaning->effect == HRR_EFFECT_SET_ARGUMENT;

    follow_managed_variables(following, &following->call->before);
    follow_managed_variables(following, &following->call->after);
    if (configures || following->capture ||
        hrr_inventory_wants(meaning->function, meaning->signature))
        hrr_links_find(links, meaning->signature->arguments, following->call);
    if (configures || meaning->effect == HRR_EFFECT_LAUNCH)
        follow_configuration(following);
    if (following->capture && hrr_operation_failed_to_end_capture(operation) &&
        !operation->is_still_capturing)
        following->capture->references = 0;
    if (operation->failed)
        return;
    following->inventory->launches += hrr_operation_runs_kernels(operation) && !following->capture;
    follow_effect(following);
    if (meaning->effect != HRR_EFFECT_FIND_GLOBAL &&
        hrr_attachments_find(&following->call->after, HRR_ATTACHED_ALLOCATED, &allocated))
        follow_allocation(following, &allocated);
    follow_handles(following);
    if (meaning->effect != HRR_EFFECT_DESTROY_STREAM)
        hrr_links_change(links, following->capture);
}

bool hrr_inventory_follow(struct hrr_inventory *inventory, struct hrr_call *call,
                          struct hrr_error *error)
{
    struct followed_call following = {inventory, call, .links.inventory = inventory};
    struct hrr_links *links = &following.links;
    bool succeeded = feed_model(&following, error);

    if (succeeded)
        follow(&following);
    if (links->changed_count &&
        HRR_ARRAY_RESERVE(inventory->steps, inventory->step_capacity, inventory->step_count + 1)) {
        inventory->steps[inventory->step_count++] = (struct hrr_kept_call){
            .call = call,
            .key = following.key,
            .names_device = links->names_device,
            .changed_count = links->changed_count,
            .count = links->count,
            .objects = links->objects,
        };
        links->objects = NULL;
    } else {
        links->failed |= links->changed_count > 0;
        free(call);
    }
    hrr_links_free(links);
    return succeeded && (!links->failed || hrr_fail_memory(error));
}

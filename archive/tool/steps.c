#include "archive/tool/steps.h"

#include "archive/tool/values.h"
#include "common/array.h"
#include "model/api/type.h"

#include <stdlib.h>
#include <string.h>

/* Handles and pointers below this are constants, such as the per-thread stream, or flags. */
enum {
    SMALLEST_OBJECT = 4096
};

enum object_kind {
    HANDLE,
    ALLOCATION,
};

struct walk {
    struct hrr_steps *steps;
    bool outputs;
    bool releases;
};

bool hrr_steps_open(struct hrr_steps *steps, const struct hrr_process *process,
                    struct hrr_steps_options options, struct hrr_error *error)
{
    *steps = (struct hrr_steps){.options = options, .places.process = process};
    steps->meanings = hrr_meanings_load(process, error);
    steps->reader = steps->meanings ? hrr_reader_open(process, error) : NULL;
    return steps->reader != NULL;
}

void hrr_steps_close(struct hrr_steps *steps)
{
    hrr_reader_close(steps->reader);
    hrr_places_free(&steps->places);
    hrr_buffer_free(&steps->description);
    hrr_map_free(&steps->names);
    hrr_map_free(&steps->name_counts);
    hrr_map_free(&steps->releases);
    free(steps->meanings);
    free(steps->queue);
}

static uint64_t name_key(const struct hrr_steps *steps, enum object_kind kind, uint64_t address)
{
    const uint64_t parts[] = {steps->call->thread, kind, address};

    return hrr_hash_bytes(parts, sizeof parts).low;
}

/* A name lasts while its address has the same `life`. An entry holds both, 32 bits each. */
static uint32_t name_object(struct hrr_steps *steps, enum object_kind kind, uint64_t address,
                            uint32_t life, bool anew)
{
    struct hrr_map_entry *name = hrr_map_insert(&steps->names, name_key(steps, kind, address));
    struct hrr_map_entry *count = hrr_map_insert(&steps->name_counts, steps->call->thread);

    if (!name || !count) {
        steps->description.failed = true;
        return 0;
    }
    if (anew || name->number == 0 || name->number >> 32 != life)
        name->number = (uint64_t)life << 32 | (uint32_t)++count->number;
    return (uint32_t)name->number;
}

uint64_t hrr_steps_neutral_word(const struct hrr_steps *steps, uint64_t word)
{
    struct hrr_place place = hrr_places_find(&steps->places, word);
    const struct hrr_map_entry *name;
    uint64_t parts[2] = {0, place.offset};

    if (!place.allocation)
        return word;
    /* Data can look like a pointer by chance, so it gives no allocation a name. */
    name = hrr_map_find(&steps->names, name_key(steps, ALLOCATION, place.start));
    if (name && name->number >> 32 == (uint32_t)place.allocation->number)
        parts[0] = (uint32_t)name->number;
    return hrr_hash_bytes(parts, sizeof parts).low;
}

static void add_number(struct hrr_steps *steps, uint64_t number)
{
    hrr_buffer_append(&steps->description, &number, sizeof number);
}

static void add_text(struct hrr_steps *steps, const char *text)
{
    hrr_buffer_append(&steps->description, text, strlen(text) + 1);
}

static bool add_place(struct hrr_steps *steps, uint64_t address)
{
    struct hrr_place place = hrr_places_find(&steps->places, address);

    if (!place.allocation)
        return false;
    add_text(steps, hrr_memory_kind_name(place.allocation->memory.kind));
    add_number(steps, name_object(steps, ALLOCATION, place.start,
                                  (uint32_t)place.allocation->number, false));
    add_number(steps, place.offset);
    return true;
}

static void add_foreign_pointer(struct hrr_steps *steps, uint64_t pointer)
{
    add_number(steps, pointer < SMALLEST_OBJECT ? pointer : SMALLEST_OBJECT);
}

static void add_handle(struct walk walk, uint64_t handle)
{
    struct hrr_steps *steps = walk.steps;
    struct hrr_map_entry *releases;

    if (handle < SMALLEST_OBJECT) {
        add_number(steps, handle);
        return;
    }
    releases = hrr_map_insert(&steps->releases, handle);
    if (!releases) {
        steps->description.failed = true;
        return;
    }
    add_number(steps,
               SMALLEST_OBJECT + (uint64_t)name_object(steps, HANDLE, handle,
                                                       (uint32_t)releases->number, walk.outputs));
    releases->number += walk.releases;
}

static void add_bytes(struct hrr_steps *steps, const uint8_t *bytes, size_t size)
{
    add_number(steps, size);
    for (size_t offset = 0; offset < size;) {
        uint64_t address;
        size_t pointer = hrr_places_scan(&steps->places, bytes, size, offset, &address);

        hrr_buffer_append(&steps->description, bytes + offset, pointer - offset);
        if (pointer < size)
            add_place(steps, address);
        offset = pointer + sizeof address;
    }
}

static const struct hrr_field *field_of(const struct hrr_type *type, const char *name)
{
    while (type && type->element)
        type = type->element;
    if (!type || (type->shape != HRR_SHAPE_STRUCT && type->shape != HRR_SHAPE_UNION))
        return NULL;
    return hrr_field_by_name(type, name);
}

static void add_value(struct walk walk, const struct hrr_type *type, const struct hrr_value *value);

/* Fields that are absent or depend on the machine leave no trace, so releases of HIP can differ. */
static void add_items(struct walk walk, const struct hrr_type *type,
                      const struct hrr_value *container)
{
    for (size_t i = 0; i < container->list.count; i++) {
        const struct hrr_value *item = &container->list.items[i];
        const struct hrr_field *field = item->name ? field_of(type, item->name) : NULL;
        struct walk inner = walk;

        if (item->name && (item->kind == HRR_VALUE_ABSENT ||
                           (field && walk.outputs && (field->flags & HRR_FIELD_MACHINE))))
            continue;
        if (item->name)
            add_text(walk.steps, item->name);
        inner.releases |= field && !walk.outputs && (field->flags & HRR_FIELD_RELEASES) &&
                          hrr_call_succeeded(walk.steps->call);
        add_value(inner, field ? field->type : type, item);
    }
    add_text(walk.steps, "");
}

static void add_value(struct walk walk, const struct hrr_type *type, const struct hrr_value *value)
{
    struct hrr_steps *steps = walk.steps;

    hrr_buffer_append_byte(&steps->description, (uint8_t)(value->kind + 1));
    switch (value->kind) {
    case HRR_VALUE_ABSENT:
    case HRR_VALUE_NULL:
    case HRR_VALUE_UNREADABLE:
    case HRR_VALUE_PAYLOAD:
        break;
    case HRR_VALUE_ENUM:
        /* Releases renumber enumerators and add aliases, but a name keeps its meaning. */
        if (value->label)
            add_text(steps, value->label);
        else
            add_number(steps, value->number);
        break;
    case HRR_VALUE_UNSIGNED:
    case HRR_VALUE_SIGNED:
    case HRR_VALUE_FLOAT:
        add_number(steps, value->number);
        break;
    case HRR_VALUE_HANDLE:
        add_handle(walk, value->number);
        break;
    case HRR_VALUE_ADDRESS:
        if (!add_place(steps, value->number))
            add_foreign_pointer(steps, value->number);
        break;
    case HRR_VALUE_OPAQUE:
        add_foreign_pointer(steps, value->number);
        break;
    case HRR_VALUE_TEXT:
    case HRR_VALUE_BYTES:
        add_bytes(steps, value->bytes.data, value->bytes.size);
        break;
    case HRR_VALUE_KERNEL:
    case HRR_VALUE_VARIABLE:
        add_text(steps, hrr_symbol_named_by(steps->places.process, value));
        break;
    case HRR_VALUE_LIST:
    case HRR_VALUE_RECORD:
        add_items(walk, type, value);
        break;
    }
}

/* Ends the description, and queues its step. */
static bool queue_step(struct hrr_steps *steps, struct hrr_diff_step step, struct hrr_error *error)
{
    if (steps->description.failed ||
        !HRR_ARRAY_RESERVE(steps->queue, steps->capacity, steps->queued + 1))
        return hrr_fail_memory(error);
    step.call = steps->call;
    step.hash = hrr_hash_bytes(steps->description.data, steps->description.size);
    steps->queue[steps->queued++] = step;
    hrr_buffer_clear(&steps->description);
    return true;
}

static bool queue_call(struct hrr_steps *steps, const struct hrr_meaning *meaning,
                       struct hrr_error *error)
{
    const struct hrr_signature *signature = meaning->signature;
    const struct hrr_type *arguments = signature ? signature->arguments : NULL;
    const struct hrr_call *call = steps->call;
    const struct walk in = {.steps = steps}, out = {.steps = steps, .outputs = true};

    add_text(steps, meaning->function && !meaning->function->per_thread
                        ? hrr_functions[meaning->function->base].name
                        : call->api);
    add_value(in, arguments, &call->inputs);
    add_number(steps, call->returned);
    if (!(meaning->traits & HRR_TRAIT_MACHINE_RESULT)) {
        if (!signature || !signature->result || !(signature->result->flags & HRR_FIELD_MACHINE))
            add_value(out, NULL, &call->result);
        add_value(out, arguments, &call->outputs);
    }
    return queue_step(steps, (struct hrr_diff_step){0}, error);
}

static bool queue_payload(const struct hrr_payload *payload, const char *name, void *context,
                          struct hrr_error *error)
{
    struct hrr_steps *steps = context;
    bool host_result = strcmp(name, "host_result") == 0;
    bool is_result = host_result || strcmp(name, "download") == 0;

    /* Which call gets a kernel's message is a matter of time. */
    if (strcmp(name, "device_output") == 0)
        return true;
    if (hrr_is_uncertain(name) || (host_result && !steps->options.host_results) ||
        (steps->options.results_only && !is_result))
        return true;
    add_text(steps, name);
    add_number(steps, payload->size);
    return queue_step(
        steps, (struct hrr_diff_step){.payload = payload, .name = name, .is_result = is_result},
        error);
}

/* How often a program has to ask whether work has finished is a matter of time. */
static bool is_fruitless_poll(const struct hrr_meaning *meaning, const struct hrr_call *call)
{
    return (meaning->traits & HRR_TRAIT_POLL) && call->result.label &&
           strcmp(call->result.label, "hipErrorNotReady") == 0;
}

static bool take_call(struct hrr_steps *steps, struct hrr_error *error)
{
    const struct hrr_call *call = steps->call;
    const struct hrr_meaning *meaning = &steps->meanings[call->api_index];

    if (!hrr_places_add(&steps->places, meaning, call, error))
        return false;
    if (steps->options.thread != HRR_ANY && steps->options.thread != call->thread)
        return true;
    return (steps->options.results_only || is_fruitless_poll(meaning, call) ||
            queue_call(steps, meaning, error)) &&
           hrr_visit_call_payloads(call, queue_payload, steps, error);
}

bool hrr_steps_next(struct hrr_steps *steps, struct hrr_diff_step *step, struct hrr_error *error)
{
    while (steps->taken == steps->queued) {
        if (steps->call)
            hrr_places_release(&steps->places, &steps->meanings[steps->call->api_index],
                               steps->call);
        steps->taken = steps->queued = 0;
        if (!hrr_reader_next(steps->reader, &steps->call, error))
            return false;
        if (!steps->call) {
            *step = (struct hrr_diff_step){0};
            return true;
        }
        if (!take_call(steps, error))
            return false;
    }
    *step = steps->queue[steps->taken++];
    return true;
}

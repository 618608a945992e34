#include "archive/tool/export/statements.h"

#include "archive/notes.h"
#include "archive/tool/export/arguments.h"
#include "archive/tool/values.h"
#include "model/api/type.h"

#include <inttypes.h>

static bool append_data(struct hrr_program *program, const struct hrr_attachment *attachment)
{
    const struct hrr_box *box = &attachment->box;
    uint64_t offset = 0;

    if (!hrr_program_place_data(program, &attachment->data, &offset))
        return false;
    hrr_program_append_address(program, &program->calls, box->start);
    hrr_buffer_printf(&program->calls, ", DATA(%" PRIu64 ", %" PRIu64, offset,
                      attachment->data.size);
    if (!hrr_box_is_linear(box))
        hrr_buffer_printf(&program->calls,
                          ", .width = %" PRIu64 ", .rows = %" PRIu64 ", .pitch = %" PRIu64
                          ", .slice_pitch = %" PRIu64,
                          box->width, box->rows, box->pitch, box->slice_pitch);
    hrr_buffer_append_text(&program->calls, ")");
    return true;
}

static bool add_data(struct hrr_program *program, const struct hrr_attachment *attachment,
                     bool on_return, bool is_busy)
{
    struct hrr_buffer *out = &program->calls;
    bool is_download = attachment->kind == HRR_ATTACHED_DOWNLOAD;
    /* A change is surely the CPU's only if no kernel has run since those bytes were last seen. */
    bool is_observed = attachment->kind == HRR_ATTACHED_HOST_CHANGE &&
                       (on_return || is_busy || attachment->number);

    if (is_download || is_observed)
        hrr_buffer_printf(out, "    %s(%" PRIu64 ", ", is_download ? "expect" : "observe",
                          program->call->index);
    else
        hrr_buffer_append_text(out, "    put(");
    if (!append_data(program, attachment))
        return false;
    program->has_busy_memory |= is_observed && is_busy;
    if (is_observed)
        hrr_buffer_printf(out, ", %d", is_busy);
    hrr_buffer_append_text(out, ");\n");
    return true;
}

/* `name` is the expression for its memory, or NULL if the call has none. */
static bool add_allocation(struct hrr_program *program, struct hrr_allocation memory,
                           const char *name)
{
    struct hrr_named_allocation *named = hrr_arena_alloc(&program->arena, sizeof *named);
    struct hrr_allocation *former;

    if (!named)
        return hrr_fail_memory(program->error);
    if (memory.size == 0)
        return true;
    *named = (struct hrr_named_allocation){.memory = memory, .name = name};
    while ((former = hrr_allocations_overlap(&program->allocations, &memory)))
        hrr_allocations_remove(&program->allocations, former);
    if (!name || !hrr_allocations_insert(&program->allocations, &named->memory))
        return hrr_program_refuse(program, "export cannot write this kind of allocation in C");
    hrr_buffer_printf(&program->calls, "    track(%s, %#" PRIx64 ", %" PRIu64 ");\n", name,
                      memory.start, memory.size);
    if (memory.alias)
        hrr_buffer_printf(&program->calls, "    track(on_device(%s), %#" PRIx64 ", %" PRIu64 ");\n",
                          name, memory.alias, memory.size);
    return true;
}

static bool add_managed_variable(struct hrr_program *program, const struct hrr_attachment *found)
{
    const struct hrr_value *note = hrr_process_note(program->process, "variable", found->variable);
    const char *symbol = hrr_map_get(&program->symbols, found->variable);
    struct hrr_allocation memory = {.start = found->box.start,
                                    .size = hrr_note_number(note, "size")};

    return add_allocation(program, memory,
                          symbol ? hrr_arena_printf(&program->arena, "managed(%s)", symbol) : NULL);
}

/* Adds those that belong on one side of the call. An upload may have been attached on return. */
static bool add_attachments(struct hrr_program *program, const struct hrr_value *attachments,
                            bool is_after)
{
    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        const struct hrr_value *value = hrr_value_at(attachments, i);
        struct hrr_attachment attachment;

        if (!hrr_attachment_read(value, &attachment))
            return hrr_program_refuse(program, "its attached data is malformed");
        if (is_after !=
            (attachments == &program->call->after && attachment.kind != HRR_ATTACHED_UPLOAD))
            continue;
        if (attachment.kind == HRR_ATTACHED_UPLOAD_CHANGED)
            return hrr_program_refuse(program,
                                      "the source of an upload changed while it was queued");
        if (attachment.kind == HRR_ATTACHED_MANAGED_VARIABLE &&
            !add_managed_variable(program, &attachment))
            return false;
        if (attachment.data.size &&
            !add_data(program, &attachment, is_after, hrr_is_uncertain(value->name)))
            return false;
    }
    return true;
}

static bool follow_memory(struct hrr_program *program, const struct hrr_meaning *meaning,
                          const char *address)
{
    struct hrr_caller caller = {0};
    struct hrr_attachment allocated;
    struct hrr_operation operation;
    struct hrr_named_allocation *freed;

    hrr_operation_of_record(&operation, meaning, program->call, &caller);
    freed = (void *)hrr_allocations_at(&program->allocations, operation.address);
    /* A graph may still use memory whose release it has captured. */
    if (freed && meaning->effect == HRR_EFFECT_RELEASE && !operation.names_stream)
        freed->is_freed = true;
    if (!hrr_attachments_find(&program->call->after, HRR_ATTACHED_ALLOCATED, &allocated))
        return true;
    if (meaning->traits & HRR_TRAIT_REGISTERED)
        address = hrr_arena_printf(&program->arena, "host(%#" PRIx64 ")", allocated.box.start);
    if (!add_allocation(program, hrr_allocation_of(&operation, &allocated), address))
        return false;
    if (allocated.has_fill && address)
        hrr_buffer_printf(&program->calls, "    fill(%s, %u, %" PRIu64 ");\n", address,
                          allocated.fill, allocated.box.width);
    return true;
}

/* Kernels take these handles as pointers, in their arguments or inside data. */
static bool follow_textures(struct hrr_program *program, const struct hrr_type *parameters)
{
    for (uint32_t i = 0; i < parameters->length; i++) {
        const struct hrr_field *field = &parameters->fields[i];
        const struct hrr_type *type = field->type->element;
        struct hrr_allocation object = {.size = 1};
        const char *name;

        if (!(field->flags & HRR_FIELD_OUT) || !type || type->shape != HRR_SHAPE_HANDLE ||
            (type->kind != HRR_HANDLE_TEXTURE && type->kind != HRR_HANDLE_SURFACE))
            continue;
        object.start = hrr_value_number(hrr_value_find(&program->call->outputs, field->name), 0);
        name = hrr_map_get(&program->handles[type->kind], object.start);
        if (object.start && !add_allocation(program, object, name))
            return false;
    }
    return true;
}

/* Whether leaving it out changes nothing that the GPU does. */
static bool is_needless(const struct hrr_call *call, const struct hrr_meaning *meaning)
{
    unsigned base = meaning->function->base;

    return (call->returned && !hrr_call_succeeded(call)) ||
           (meaning->traits & (HRR_TRAIT_LOCAL | HRR_TRAIT_ASKS_ADDRESS)) ||
           meaning->function->replay_class == HRR_CLASS_NOOP ||
           base == HRR_API___hipPushCallConfiguration || base == HRR_API___hipPopCallConfiguration;
}

static bool add_call(struct hrr_program *program, const struct hrr_meaning *meaning)
{
    const struct hrr_function *function = meaning->function;
    const char *address = NULL;

    if (function->replay_class != HRR_CLASS_REAL)
        return hrr_program_refuse(program, "%s",
                                  function->reason ? function->reason
                                                   : "only hrr-replay can make this call");
    if (meaning->effect == HRR_EFFECT_IMPORT || meaning->effect == HRR_EFFECT_EXPORT)
        return hrr_program_refuse(program, "it shares memory or an event with another process");
    if (!hrr_returns_status(meaning->signature) || (meaning->traits & HRR_TRAIT_MACHINE_RESULT))
        hrr_buffer_printf(&program->calls, "    (void)(%s(", function->name);
    else
        hrr_buffer_printf(&program->calls, "    %s(%" PRIu64 ", %s(",
                          meaning->traits & HRR_TRAIT_POLL ? "POLL" : "CALL", program->call->index,
                          function->name);
    if (!hrr_program_append_arguments(program, &program->calls, meaning, &address))
        return false;
    hrr_buffer_append_text(&program->calls, "));\n");
    return follow_memory(program, meaning, address) &&
           follow_textures(program, meaning->signature->arguments);
}

static void add_settling(struct hrr_program *program, unsigned effect)
{
    if (effect == HRR_EFFECT_WAIT_DEVICE || effect == HRR_EFFECT_WAIT_STREAM ||
        effect == HRR_EFFECT_WAIT_EVENT)
        hrr_buffer_printf(&program->calls, "    settle(%" PRIu64 ", %d);\n", program->call->index,
                          effect == HRR_EFFECT_WAIT_DEVICE && !program->uses_other_devices);
}

bool hrr_program_add_statements(struct hrr_program *program, const struct hrr_meaning *meaning)
{
    const struct hrr_call *call = program->call;

    if (!meaning->function)
        return hrr_program_refuse(program, "this build of hrr does not know the function");
    program->uses_other_devices |= call->device != 0;
    if (!add_attachments(program, &call->before, false) ||
        !add_attachments(program, &call->after, false))
        return false;
    if (program->has_busy_memory &&
        (meaning->effect == HRR_EFFECT_RELEASE || meaning->effect == HRR_EFFECT_RESET_DEVICE))
        hrr_buffer_append_text(&program->calls, "    abandon();\n");
    if ((!is_needless(call, meaning) && !add_call(program, meaning)) ||
        !add_attachments(program, &call->after, true))
        return false;
    if (program->has_busy_memory && hrr_call_succeeded(call))
        add_settling(program, meaning->effect);
    return true;
}

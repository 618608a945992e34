/* Kernels and their arguments, in every form that a launch or a graph node takes. */
#include "archive/encoder.h"
#include "generated/hrr_api.h"
#include "generated/hrr_capture.h"
#include "model/api/slot.h"
#include "runtime/code/kernel.h"
#include "runtime/memory/memory.h"
#include "runtime/readable.h"
#include "runtime/walk.h"

/* The keys of an `extra` array. */
enum {
    EXTRA_BUFFER = 1,
    EXTRA_SIZE = 2,
    EXTRA_END = 3,
    MOST_EXTRA_KEYS = 8,
    /* A larger size is a mistake, which the runtime forgives because it goes by the metadata. */
    LARGEST_BUFFER = 1 << 16,
};

void hrr_capture_codec_kernel(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const void *handle = hrr_slot_pointer(slot);
    const struct hrr_capture_kernel *kernel = handle ? hrr_kernel_find(handle) : NULL;

    if (kernel)
        hrr_put_kernel(call->encoder, kernel->id);
    else if (handle)
        hrr_put_opaque(call->encoder, (uintptr_t)handle);
    else
        hrr_put_null(call->encoder);
    if (call->returned)
        return;
    call->kernel = kernel;
    if (handle && !kernel)
        call->unreplayable = "it names a kernel whose code was never seen";
    else if (kernel && !kernel->is_described)
        call->unreplayable = "no stored code object describes its kernel";
}

/* In a struct, the arguments may come before their kernel. NULL if they are unknown. */
static const struct hrr_capture_kernel *kernel_beside(const struct hrr_capture_call *call,
                                                      const struct hrr_slot *slot)
{
    const struct hrr_capture_kernel *kernel = NULL;

    if (slot->parent_memory == call->arguments)
        kernel = call->kernel;
    for (uint32_t i = 0; !kernel && i < slot->parent->length; i++) {
        const struct hrr_field *field = &slot->parent->fields[i];

        if (field->type->shape == HRR_SHAPE_CODEC && field->type->kind == HRR_CODEC_KERNEL) {
            struct hrr_slot sibling = hrr_slot_of(slot->parent, slot->parent_memory, field);

            kernel = hrr_kernel_find(hrr_slot_pointer(&sibling));
        }
    }
    return kernel && kernel->is_described ? kernel : NULL;
}

static void put_buffer(struct hrr_capture_call *call, const void *data, size_t size)
{
    if (!hrr_walk_follow(call, data, size, 1))
        return;
    hrr_put_bytes(call->encoder, data, size);
    hrr_capture_memory_argument(call, data, size);
}

/* Whether `pointer` is an input to be followed. If not, this has put its value. */
static bool is_input(struct hrr_capture_call *call, const void *pointer)
{
    if (!pointer)
        hrr_put_null(call->encoder);
    else if (call->returned)
        hrr_put_opaque(call->encoder, (uintptr_t)pointer);
    return pointer && !call->returned;
}

void hrr_capture_codec_kernel_arguments(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const void *const *arguments = hrr_slot_pointer(slot);

    if (!is_input(call, arguments))
        return;

    const struct hrr_capture_kernel *kernel = kernel_beside(call, slot);
    if (!kernel) {
        hrr_put_unreadable(call->encoder, (uintptr_t)arguments);
    } else if (hrr_walk_follow(call, arguments, kernel->argument_count, sizeof *arguments)) {
        hrr_put_list(call->encoder);
        for (size_t i = 0; i < kernel->argument_count; i++)
            put_buffer(call, arguments[i], kernel->arguments[i].size);
        hrr_put_end(call->encoder);
    }
}

static bool parse_extra(const void *const *extra, const void **buffer, size_t *size)
{
    for (size_t i = 0; i < MOST_EXTRA_KEYS; i++, extra += 2) {
        const void *value = NULL;
        uintptr_t key = 0;

        if (!hrr_capture_read(&key, extra, sizeof key))
            return false;
        if (key != EXTRA_BUFFER && key != EXTRA_SIZE)
            return key == EXTRA_END;
        if (!hrr_capture_read((void *)&value, extra + 1, sizeof value))
            return false;
        if (key == EXTRA_BUFFER)
            *buffer = value;
        else if (!hrr_capture_read(size, value, sizeof *size))
            *size = 0;
    }
    return false;
}

void hrr_capture_codec_kernel_extra(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    const void *const *extra = hrr_slot_pointer(slot);
    const void *buffer = NULL;
    size_t size = 0;

    if (!is_input(call, extra))
        return;
    if (!parse_extra(extra, &buffer, &size)) {
        hrr_put_unreadable(call->encoder, (uintptr_t)extra);
        return;
    }

    const struct hrr_capture_kernel *kernel = kernel_beside(call, slot);
    if (kernel && (size < kernel->packed_size || size > LARGEST_BUFFER ||
                   !hrr_capture_readable(buffer, size)))
        size = kernel->packed_size;
    put_buffer(call, buffer, size);
}

void hrr_capture_codec_kernel_argument(struct hrr_capture_call *call, const struct hrr_slot *slot)
{
    struct hrr_slot size = hrr_slot_by_name(slot->parent, slot->parent_memory, "size");

    put_buffer(call, hrr_slot_pointer(slot), hrr_slot_load(&size));
}

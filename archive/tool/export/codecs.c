#include "archive/tool/export/codecs.h"

#include "archive/notes.h"
#include "archive/tool/export/code.h"
#include "common/arithmetic.h"

#include <inttypes.h>
#include <string.h>

/* A larger word is more likely a float or a mask than a count. */
#define LARGEST_DECIMAL 0xffffff

static bool append_kernel(struct hrr_program *program, struct hrr_buffer *out, uint64_t kernel)
{
    uint64_t handle =
        hrr_note_number(hrr_process_note(program->process, "kernel", kernel), "handle");
    const char *name = hrr_map_get(&program->handles[HRR_HANDLE_FUNCTION], handle);

    if (!name)
        name = hrr_map_get(&program->stubs, kernel);
    if (!name)
        return hrr_program_refuse(program, "the archive holds no code for its kernel");
    hrr_buffer_append_text(out, name);
    return true;
}

static uint64_t word_at(const uint8_t *bytes, size_t size, size_t at)
{
    uint64_t word = 0;

    memcpy(&word, bytes + at, hrr_lesser(sizeof word, size - at));
    return word;
}

static bool holds_pointer(const struct hrr_program *program, const uint8_t *bytes, size_t size,
                          size_t at)
{
    return size - at >= sizeof(void *) &&
           hrr_allocations_pointed_to(&program->allocations, word_at(bytes, size, at));
}

/* As 32-bit words, unless a packed struct has a pointer between them. */
static void append_bytes(const struct hrr_program *program, struct hrr_buffer *out,
                         const uint8_t *bytes, size_t size)
{
    size_t unit = sizeof(uint32_t);

    for (size_t at = 0; at < size; at++) {
        if (at % sizeof(uint32_t) && holds_pointer(program, bytes, size, at))
            unit = 1;
    }
    hrr_buffer_printf(out, "%s(%s", unit == 1 ? "BYTES" : "WORDS", size ? "" : "0");
    for (size_t at = 0; at < size; at += unit) {
        uint64_t word = word_at(bytes, size, at);
        uint32_t number = unit == 1 ? (uint8_t)word : (uint32_t)word;

        hrr_buffer_append_text(out, at ? ", " : "");
        if (holds_pointer(program, bytes, size, at)) {
            hrr_buffer_append_text(out, unit == 1 ? "POINTER_BYTES(" : "POINTER(");
            hrr_program_append_pointer(program, out, word);
            hrr_buffer_append_text(out, ")");
            at += sizeof(void *) - unit;
        } else {
            hrr_buffer_printf(out, number > LARGEST_DECIMAL ? "%#x" : "%u", number);
        }
    }
    hrr_buffer_append_text(out, ")");
}

static bool append_argument(struct hrr_program *program, struct hrr_buffer *out,
                            const struct hrr_value *value)
{
    if (value->kind != HRR_VALUE_BYTES)
        return hrr_program_refuse(program,
                                  "its kernel's arguments could not be read while recording");
    append_bytes(program, out, value->bytes.data, value->bytes.size);
    return true;
}

static bool append_arguments(struct hrr_program *program, struct hrr_buffer *out,
                             const struct hrr_value *list)
{
    hrr_buffer_append_text(out, hrr_value_count(list) ? "(void *[]){" : "(void *[]){NULL");
    for (size_t i = 0; i < hrr_value_count(list); i++) {
        hrr_buffer_append_text(out, i ? ",\n            " : "\n            ");
        if (!append_argument(program, out, hrr_value_at(list, i)))
            return false;
    }
    hrr_buffer_append_text(out, "}");
    return true;
}

static bool append_extra(struct hrr_program *program, struct hrr_buffer *out,
                         const struct hrr_value *value)
{
    hrr_buffer_printf(out, "EXTRA(%zu, ", value->kind == HRR_VALUE_BYTES ? value->bytes.size : 0);
    if (!append_argument(program, out, value))
        return false;
    hrr_buffer_append_text(out, ")");
    return true;
}

static bool append_image(struct hrr_program *program, struct hrr_buffer *out, const char *function,
                         uint64_t module)
{
    if (!hrr_map_find(&program->modules, module))
        return hrr_program_refuse(program, "the archive holds no code for its module");
    hrr_buffer_printf(out, "%s(\"" HRR_MODULE_FILE "\")", function, module);
    return true;
}

bool hrr_program_append_codec(struct hrr_program *program, struct hrr_buffer *out,
                              const struct hrr_field *field, const struct hrr_value *value)
{
    uint64_t number = hrr_value_number(value, 0);
    const char *symbol = hrr_map_get(&program->symbols, number);

    switch (field->type->kind) {
    case HRR_CODEC_KERNEL:
        return append_kernel(program, out, value->kind == HRR_VALUE_KERNEL ? number : 0);
    case HRR_CODEC_KERNEL_ARGUMENTS:
        return append_arguments(program, out, value);
    case HRR_CODEC_KERNEL_ARGUMENT:
        return append_argument(program, out, value);
    case HRR_CODEC_KERNEL_EXTRA:
        return append_extra(program, out, value);
    case HRR_CODEC_IMAGE:
        return append_image(program, out, "file_bytes", number);
    case HRR_CODEC_IMAGE_FILE:
        return append_image(program, out, "file_path", number);
    case HRR_CODEC_VARIABLE:
        if (value->kind != HRR_VALUE_VARIABLE || !symbol)
            return hrr_program_refuse(program, "its %s is not a known variable", field->name);
        hrr_buffer_append_text(out, symbol);
        return true;
    case HRR_CODEC_JIT_VALUES: /* the code is compiled already */
    case HRR_CODEC_CAPTURE_DEPENDENCIES:
        hrr_buffer_printf(out, "UNUSED(%zu)", sizeof(void *) * (hrr_value_count(value) + 1));
        return true;
    default:
        return hrr_program_refuse(program, "export cannot write its %s in C", field->name);
    }
}

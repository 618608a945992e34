#include "archive/tool/export/program.h"

#include "common/array.h"
#include "common/demangle/demangle.h"
#include "common/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_STEM = 48
};

void hrr_program_free(struct hrr_program *program)
{
    struct hrr_allocation *allocation;

    while ((allocation = hrr_allocations_from(&program->allocations, 0)))
        hrr_allocations_remove(&program->allocations, allocation);
    for (size_t kind = 0; kind < HRR_HANDLE_COUNT; kind++)
        hrr_map_free(&program->handles[kind]);
    hrr_map_free(&program->stubs);
    hrr_map_free(&program->symbols);
    hrr_modules_free(&program->modules);
    hrr_map_free(&program->data_ends);
    hrr_string_map_free(&program->identifiers);
    hrr_buffer_free(&program->declarations);
    hrr_buffer_free(&program->registrations);
    hrr_buffer_free(&program->calls);
    hrr_arena_free(&program->arena);
    free(program->data);
}

bool hrr_program_refuse(struct hrr_program *program, const char *format, ...)
{
    struct hrr_buffer reason = {0};
    va_list arguments;

    va_start(arguments, format);
    hrr_buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    hrr_fail(
        program->error, HRR_ERROR_UNSUPPORTED,
        "cannot export call %" PRIu64
        " (%s): %s; leave it out with hrr-replay --trim, or send the archive with hrr-archive pack",
        program->call->index, program->call->api, hrr_buffer_text(&reason));
    hrr_buffer_free(&reason);
    return false;
}

const char *hrr_program_name(struct hrr_program *program, const char *kind, const char *mangled)
{
    char stem[LONGEST_STEM];
    struct hrr_string_map_entry *uses;
    const char *name;
    size_t length = (size_t)snprintf(stem, sizeof stem, "%s_", kind);
    struct hrr_demangled readable = hrr_demangle(mangled ? mangled : "");

    for (const char *letter = readable.text; *letter && length + 2 < sizeof stem; letter++) {
        if (isascii(*letter) && isalnum(*letter))
            stem[length++] = *letter;
        else if (stem[length - 1] != '_')
            stem[length++] = '_';
    }
    stem[length - (stem[length - 1] == '_')] = '\0';
    uses = hrr_string_map_insert(&program->identifiers, stem);
    name = uses ? hrr_arena_printf(&program->arena, "%s_%" PRIu64, stem, ++uses->number) : NULL;
    program->arena.failed |= !name;
    return name ? name : "";
}

void hrr_append_literal(struct hrr_buffer *out, const void *text, size_t size)
{
    hrr_buffer_append_byte(out, '"');
    for (const uint8_t *byte = text; byte < (const uint8_t *)text + size; byte++) {
        /* A question mark could start a trigraph. */
        if (*byte < ' ' || *byte > '~' || strchr("\"\\?", *byte))
            hrr_buffer_printf(out, "\\%03o", *byte);
        else
            hrr_buffer_append_byte(out, *byte);
    }
    hrr_buffer_append_byte(out, '"');
}

static void append_place(struct hrr_buffer *out, const struct hrr_named_allocation *allocation,
                         uint64_t address)
{
    uint64_t offset = hrr_allocation_offset(&allocation->memory, address);

    if (address - offset == allocation->memory.start)
        hrr_buffer_append_text(out, allocation->name);
    else
        hrr_buffer_printf(out, "on_device(%s)", allocation->name);
    if (offset)
        hrr_buffer_printf(out, " + %" PRIu64, offset);
}

void hrr_program_append_address(const struct hrr_program *program, struct hrr_buffer *out,
                                uint64_t address)
{
    const struct hrr_named_allocation *allocation =
        (const void *)hrr_allocations_at(&program->allocations, address);

    if (allocation && !allocation->is_freed)
        append_place(out, allocation, address);
    else if (address)
        hrr_buffer_printf(out, "host(%#" PRIx64 ")", address);
    else
        hrr_buffer_append_text(out, "NULL");
}

void hrr_program_append_pointer(const struct hrr_program *program, struct hrr_buffer *out,
                                uint64_t word)
{
    append_place(out, (const void *)hrr_allocations_pointed_to(&program->allocations, word), word);
}

bool hrr_program_place_data(struct hrr_program *program, const struct hrr_payload *payload,
                            uint64_t *offset)
{
    const uint64_t identity[] = {payload->hash_low, payload->hash_high, payload->size};
    struct hrr_map_entry *end =
        hrr_map_insert(&program->data_ends, hrr_hash_bytes(identity, sizeof identity).low);

    if (!end || !HRR_ARRAY_RESERVE(program->data, program->data_capacity, program->data_count + 1))
        return hrr_fail_memory(program->error);
    if (end->number == 0) {
        program->data[program->data_count++] = *payload;
        program->data_size += payload->size;
        end->number = program->data_size;
    }
    *offset = end->number - payload->size;
    return true;
}

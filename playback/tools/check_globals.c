/*
 * --check-memory for a module's variables, whose bounds are those of their symbols. Variables lie
 * side by side, so it also reports lanes that run on from one into the next.
 */
#include "common/arithmetic.h"
#include "common/code_object/elf.h"
#include "common/demangle/demangle.h"
#include "common/range_map.h"
#include "playback/engine/code/code.h"
#include "playback/engine/launch/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct variables {
    struct hrr_range_map by_offset; /* in the code object, to their names */
    /* From here to the end of its last page, a module has nothing but named variables. */
    uint64_t data_start;
};

struct modules {
    pthread_mutex_t lock;
    struct hrr_map by_kernel;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_memory;
}

static bool is_variable(const struct hrr_elf_symbol *symbol)
{
    const char *suffix = strrchr(symbol->name, '.');

    return ELF64_ST_TYPE(symbol->entry.st_info) == STT_OBJECT && symbol->entry.st_size > 0 &&
           symbol->entry.st_shndx != SHN_UNDEF && !(suffix && strcmp(suffix, ".kd") == 0) &&
           strncmp(symbol->name, "__hip_cuid_", strlen("__hip_cuid_")) != 0;
}

static void read_variables(struct variables *variables, const struct hrr_elf *elf)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, SHT_SYMTAB);
    bool is_complete = symbols.count > 0;

    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);

        if (!is_variable(&symbol) ||
            hrr_range_map_find(&variables->by_offset, symbol.entry.st_value))
            continue;
        char *name = strdup(symbol.name);
        if (!name || !hrr_range_map_insert(&variables->by_offset, symbol.entry.st_value,
                                           symbol.entry.st_size, name, NULL)) {
            free(name);
            is_complete = false;
        }
    }
    for (size_t i = 0; is_complete && i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(elf, i);
        const char *name = hrr_elf_section_name(elf, &section);

        if (strcmp(name, ".data") == 0 || strcmp(name, ".bss") == 0)
            variables->data_start = hrr_lesser(variables->data_start, section.sh_addr);
    }
}

/* NULL without memory. */
static const struct variables *variables_of(const struct hrr_event *event,
                                            const struct hrr_dispatch *dispatch)
{
    struct modules *modules = event->state;
    uint64_t key = dispatch->kernel << 16 ^ (uint16_t)dispatch->device;
    struct hrr_kernel_code code;
    struct hrr_elf elf;

    pthread_mutex_lock(&modules->lock);
    struct variables *variables = hrr_map_get(&modules->by_kernel, key);
    if (!variables && (variables = calloc(1, sizeof *variables))) {
        variables->data_start = UINT64_MAX;
        if (!hrr_map_put(&modules->by_kernel, key, variables)) {
            free(variables);
            variables = NULL;
        } else if (hrr_code_of_kernel(event->replay->code, dispatch->kernel, dispatch->device,
                                      &code, NULL)) {
            if (code.is_certain && hrr_elf_open(&elf, code.bytes, code.size, NULL))
                read_variables(variables, &elf);
            free(code.bytes);
        }
    }
    pthread_mutex_unlock(&modules->lock);
    return variables;
}

static void report(const struct hrr_event *event, const struct hrr_gpu_span *span, uint64_t offset,
                   const struct hrr_range *variable)
{
    uint64_t base = event->transfer->code_address;
    struct hrr_item_access access = hrr_item_access_at(event->transfer, span, base + offset);
    struct hrr_demangled name = hrr_demangle(variable->pointer);
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "overrun", &access.site, NULL))
        return;
    hrr_message_add(&message,
                    "%s of %u bytes at offset %" PRIu64
                    " of the variable %s, which has only %" PRIu64 " bytes; ",
                    hrr_access_name(access.kind), access.size,
                    access.address - base - variable->start, hrr_name_shorten(name.text).text,
                    variable->size);
    hrr_message_site(&message, "", &access.site);
    hrr_message_string(&message, "access", hrr_access_name(access.kind));
    hrr_message_string(&message, "variable", name.text);
    hrr_message_number(&message, "variable_size", variable->size);
    hrr_message_number(&message, "offset", access.address - base - variable->start);
    hrr_message_send(&message);
}

static bool check(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    const struct variables *variables = NULL;

    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        uint64_t offset = span->address - transfer->code_address;

        if (span->space != HRR_SPACE_GLOBAL ||
            offset >= hrr_round_up(transfer->code_size, HRR_PAGE))
            continue;
        if (!variables && !(variables = variables_of(event, transfer->site.dispatch)))
            return hrr_tool_fail_memory(event);

        const struct hrr_range *variable = hrr_range_map_floor(&variables->by_offset, offset);
        uint64_t end = variable ? variable->start + variable->size : 0;
        /* One lane in each of two variables may have chosen between them. */
        bool runs_on = offset + transfer->size < end && offset + span->size > end;

        if (variable && (runs_on || (offset >= end && variable->start >= variables->data_start))) {
            if (!transfer->is_scalar || !runs_on)
                report(event, span, hrr_greater(offset, end), variable);
            break;
        }
    }
    return true;
}

const struct hrr_tool hrr_check_globals_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct modules),
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_ACCESS] = check},
};

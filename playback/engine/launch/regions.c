#include "playback/engine/launch/regions.h"

#include "archive/notes.h"
#include "common/array.h"
#include "common/code_object/globals.h"
#include "common/hash.h"
#include "playback/engine/code/code.h"
#include "playback/engine/launch/wait.h"
#include "playback/engine/memory/memory.h"

#include <stdlib.h>
#include <string.h>

bool hrr_regions_find(const struct hrr_globals *globals, uint64_t address, uint64_t size,
                      struct hrr_reachable *found)
{
    struct hrr_range range;
    bool exists = hrr_replay_memory_reachable(globals->replay, address, size, &range);

    if (exists)
        *found = (struct hrr_reachable){range.start, range.size, range.number, NULL, false};
    for (size_t i = 0; i < globals->count; i++) {
        const struct hrr_reachable *global = &globals->items[i];
        bool overlaps =
            global->address < address + size && address < global->address + global->size;

        if (overlaps && (!exists || global->address < found->address)) {
            *found = *global;
            exists = true;
        }
    }
    return exists;
}

static void free_globals(struct hrr_globals *globals)
{
    for (size_t i = 0; i < globals->count; i++)
        free((void *)globals->items[i].global);
    free(globals->items);
    free(globals);
}

static bool add_global(struct hrr_globals *globals, struct hrr_replay_call *call,
                       const struct hrr_elf *elf, const struct hrr_elf_symbol *symbol)
{
    void *address = hrr_code_global(call, symbol->name, symbol->entry.st_size);

    if (!address) {
        globals->has_hidden = true;
        return true;
    }
    if (!HRR_ARRAY_RESERVE(globals->items, globals->capacity, globals->count + 1))
        return false;
    char *name = strdup(symbol->name);
    if (name)
        globals->items[globals->count++] = (struct hrr_reachable){
            (uintptr_t)address, symbol->entry.st_size, hrr_hash_bytes(name, strlen(name)).low, name,
            !hrr_elf_is_writable(elf, symbol)};
    return name != NULL;
}

/* The code object names them all, where the archive notes only those that a call used. */
static bool list_globals(struct hrr_globals *globals, struct hrr_replay_call *call,
                         struct hrr_error *error)
{
    struct hrr_kernel_code code;
    struct hrr_elf elf;
    bool succeeded = true;

    if (!hrr_code_of_kernel(call->replay->code, call->kernel, call->recorded->device, &code, error))
        return false;
    bool is_readable = hrr_elf_open(&elf, code.bytes, code.size, NULL);
    globals->has_hidden = !is_readable || hrr_elf_has_hidden_globals(&elf);
    if (is_readable) {
        struct hrr_elf_symbols symbols = hrr_elf_symbols(&elf, SHT_DYNSYM);
        int mode = hrr_capture_relax();

        for (size_t i = 0; succeeded && i < symbols.count; i++) {
            struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);

            succeeded =
                !hrr_elf_is_global(&elf, &symbol) || add_global(globals, call, &elf, &symbol);
        }
        hrr_capture_restore(mode);
    }
    free(code.bytes);
    return succeeded || hrr_fail_memory(error);
}

/*
 * A managed variable's global is a pointer, which the runtime sets only within the first launch.
 * That is too late for a snapshot, so it gets the same value now.
 */
static bool point_to_managed(const struct hrr_launch *launch, const struct hrr_globals *globals)
{
    const struct hrr_replay *replay = launch->call->replay;
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(replay->process, "variable", note))) {
        void *memory = hrr_code_managed_address(replay->code, hrr_note_number(note, "id"));

        if (!memory || hrr_note_number(note, "module") != hrr_note_number(launch->kernel, "module"))
            continue;
        for (size_t i = 0; i < globals->count; i++) {
            const struct hrr_reachable *global = &globals->items[i];

            if (global->size == sizeof memory &&
                strcmp(global->global, hrr_note_text(note, "name")) == 0 &&
                !hrr_wait_for_copy(launch, (void *)global->address, (void *)&memory, sizeof memory))
                return false;
        }
    }
    return true;
}

static const struct hrr_globals *find_globals(const struct hrr_launch *launch)
{
    struct hrr_replay_call *call = launch->call;
    uint64_t key = call->kernel << 16 ^ (uint16_t)call->recorded->device;
    struct hrr_globals *globals = hrr_map_get(&call->replay->globals->by_kernel, key);
    struct hrr_error error;

    if (globals)
        return globals;
    globals = calloc(1, sizeof *globals);
    if (globals)
        globals->replay = call->replay;
    hrr_fail_memory(&error);
    if (globals && list_globals(globals, call, &error) &&
        hrr_map_put(&call->replay->globals->by_kernel, key, globals))
        return point_to_managed(launch, globals) ? globals : NULL;
    if (globals)
        free_globals(globals);
    hrr_replay_fail(call, &error);
    return NULL;
}

const struct hrr_globals *hrr_regions_globals(const struct hrr_launch *launch)
{
    pthread_mutex_t *lock = &launch->call->replay->globals->lock;

    pthread_mutex_lock(lock);
    const struct hrr_globals *globals = find_globals(launch);
    pthread_mutex_unlock(lock);
    return globals;
}

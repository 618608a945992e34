#include "runtime/launch_keys.h"

#include "common/array.h"
#include "generated/hrr_api_args.h"
#include "runtime/code/kernel.h"
#include "runtime/memory/memory.h"
#include "runtime/readable.h"
#include "runtime/window/ranges.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOT_BITS = 10
};

/* All that the record of a launch depends on. */
struct launch_values {
    uint64_t hash;
    size_t count;
    uint64_t words[29];
};

struct hrr_launch_keys {
    struct known_launch {
        uint64_t key; /* 0 from a launch's miss until it is kept */
        struct launch_values values;
    } slots[1 << SLOT_BITS];
};

static inline bool add_word(struct launch_values *values, uint64_t word)
{
    if (values->count == HRR_COUNT(values->words))
        return false;
    values->words[values->count++] = word;
    values->hash = (values->hash << 5 | values->hash >> 59) ^ word;
    return true;
}

/* Anywhere but on the stack, it would take a system call to know that it can be read. */
static inline bool add_argument(struct launch_values *values, const char *bytes, size_t size)
{
    if (!hrr_is_on_stack(bytes, size))
        return false;
    for (uint64_t word; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        if (!add_word(values, word))
            return false;
    }

    uint64_t rest = 0;
    for (size_t i = 0; i < size; i++)
        rest = rest << CHAR_BIT | (uint8_t)bytes[i];
    return size == 0 || add_word(values, rest);
}

static inline uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static bool take_values(struct launch_values *values, const struct hrr_args_hipLaunchKernel *launch)
{
    const struct hrr_capture_kernel *kernel = hrr_kernel_find_cached(launch->function_address);
    const char *const *arguments = launch->args;
    uint64_t epoch = hrr_capture_memory_quiet_epoch();

    if (!kernel || !kernel->is_described || !epoch ||
        atomic_load_explicit(&hrr_ranges_are_used, memory_order_relaxed) ||
        !hrr_is_on_stack(arguments, kernel->argument_count * sizeof *arguments))
        return false;
    values->hash = values->count = 0;
    add_word(values, kernel->id);
    add_word(values, epoch);
    add_word(values, pair(launch->numBlocks.x, launch->dimBlocks.x));
    add_word(values, pair(launch->numBlocks.y, launch->dimBlocks.y));
    add_word(values, pair(launch->numBlocks.z, launch->dimBlocks.z));
    add_word(values, launch->sharedMemBytes);
    add_word(values, (uintptr_t)launch->stream);
    for (size_t i = 0; i < kernel->argument_count; i++) {
        if (!add_argument(values, arguments[i], kernel->arguments[i].size))
            return false;
    }
    return true;
}

static struct known_launch *slot_of(struct hrr_launch_keys *keys,
                                    const struct launch_values *values)
{
    return &keys->slots[values->hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
}

static bool holds(const struct known_launch *slot, const struct launch_values *values)
{
    if (slot->values.count != values->count)
        return false;
    for (size_t i = 0; i < values->count; i++) {
        if (slot->values.words[i] != values->words[i])
            return false;
    }
    return true;
}

uint64_t hrr_launch_key_find(struct hrr_capture_thread *thread,
                             const struct hrr_args_hipLaunchKernel *launch)
{
    struct launch_values values;

    if (!thread->launch_keys || !take_values(&values, launch))
        return 0;

    struct known_launch *slot = slot_of(thread->launch_keys, &values);
    if (!holds(slot, &values)) {
        slot->key = 0;
        slot->values.count = values.count;
        memcpy(slot->values.words, values.words, values.count * sizeof *values.words);
    }
    return slot->key;
}

/* The values must be those from before the launch, since another thread may have changed them. */
void hrr_launch_key_keep(struct hrr_capture_thread *thread,
                         const struct hrr_args_hipLaunchKernel *launch, uint64_t key)
{
    struct launch_values values;

    if (!take_values(&values, launch))
        return;
    if (!thread->launch_keys)
        thread->launch_keys = calloc(1, sizeof *thread->launch_keys);

    struct known_launch *slot = thread->launch_keys ? slot_of(thread->launch_keys, &values) : NULL;
    if (slot && holds(slot, &values))
        slot->key = key;
}

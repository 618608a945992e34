#include "common/code_object/bundle.h"

#include "common/arithmetic.h"
#include "common/code_object/target.h"

#include <stdio.h>
#include <string.h>

static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";

/* Runtimes read this much of any bundle, whatever its size. */
enum {
    ALIGNMENT = 4096
};

bool hrr_bundle_has(const struct hrr_bundle *bundle, const char *name)
{
    for (size_t i = 0; i < bundle->count; i++) {
        if (strcmp(bundle->entries[i].name, name) == 0)
            return true;
    }
    return false;
}

bool hrr_bundle_add(struct hrr_bundle *bundle, const char *name, const void *data, size_t size,
                    struct hrr_error *error)
{
    struct hrr_bundle_entry *entry = &bundle->entries[bundle->count];
    struct hrr_target target;
    struct hrr_elf elf;

    if (bundle->count == HRR_BUNDLE_ENTRIES)
        return hrr_fail(error, HRR_ERROR_LIMIT, "a module has code for more than %d targets",
                        HRR_BUNDLE_ENTRIES);
    if (!hrr_elf_open(&elf, data, size, error))
        return false;
    target = hrr_target_of_elf(&elf);
    if (*name)
        snprintf(entry->name, sizeof entry->name, "%s", name);
    else
        snprintf(entry->name, sizeof entry->name, "hipv4-amdgcn-amd-amdhsa--%s",
                 hrr_target_format(&target).text);
    entry->data = data;
    entry->size = size;
    bundle->count++;
    return true;
}

static void append_word(struct hrr_buffer *out, uint64_t word)
{
    hrr_buffer_append(out, &word, sizeof word);
}

static void append_header(struct hrr_buffer *out, const char *name, uint64_t offset, uint64_t size)
{
    append_word(out, offset);
    append_word(out, size);
    append_word(out, strlen(name));
    hrr_buffer_append_text(out, name);
}

static void pad_to(struct hrr_buffer *out, uint64_t offset)
{
    size_t size = offset - out->size;
    void *padding = out->failed ? NULL : hrr_buffer_extend(out, size);

    if (padding)
        memset(padding, 0, size);
}

bool hrr_bundle_write(const struct hrr_bundle *bundle, struct hrr_buffer *out,
                      struct hrr_error *error)
{
    const uint64_t start = hrr_round_up((bundle->count + 2) * sizeof bundle->entries[0], ALIGNMENT);
    uint64_t offset = start;

    hrr_buffer_append_text(out, magic);
    append_word(out, bundle->count + 1);
    append_header(out, "host-x86_64-unknown-linux-gnu-", start, 0);
    for (size_t i = 0; i < bundle->count; i++) {
        append_header(out, bundle->entries[i].name, offset, bundle->entries[i].size);
        offset += hrr_round_up(bundle->entries[i].size, ALIGNMENT);
    }
    pad_to(out, start);
    for (size_t i = 0; i < bundle->count; i++) {
        hrr_buffer_append(out, bundle->entries[i].data, bundle->entries[i].size);
        pad_to(out, hrr_round_up(out->size, ALIGNMENT));
    }
    return !out->failed || hrr_fail_memory(error);
}

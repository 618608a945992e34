#include "archive/tool/unused_code.h"

#include "archive/notes.h"
#include "archive/tool/values.h"
#include "common/array.h"
#include "common/code_object/prune.h"
#include "common/map.h"

#include <stdlib.h>
#include <string.h>

/* A smaller code object is likely the program's own, and pruning it would gain little. */
#define SMALLEST_PRUNED (1U << 20)

struct code_census {
    const struct hrr_process *process;
    struct hrr_map objects;        /* by offset: each payload that may be pruned */
    struct hrr_string_map kernels; /* the names of all that were used, in any module */
};

static bool list_code(struct code_census *census, struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(census->process, "code_object", note))) {
        const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, "payload"));

        if (payload && payload->size >= SMALLEST_PRUNED &&
            !hrr_map_put(&census->objects, payload->offset, (void *)payload))
            return hrr_fail_memory(error);
    }
    while ((note = hrr_note_next(census->process, "kernel", note))) {
        if (!hrr_string_map_insert(&census->kernels, hrr_note_text(note, "name")))
            return hrr_fail_memory(error);
    }
    return true;
}

static bool spare(const struct hrr_payload *payload, const char *name, void *objects,
                  struct hrr_error *error)
{
    (void)name;
    (void)error;
    hrr_map_remove(objects, payload->offset);
    return true;
}

/* Equal bytes are stored once, so code that the program also uploaded is data too. */
static bool spare_data(struct code_census *census, const struct hrr_request *request,
                       struct hrr_error *error)
{
    const struct hrr_value *notes = &hrr_process_info(census->process)->notes;
    struct hrr_reader *reader = hrr_reader_open(census->process, error);
    const struct hrr_call *call = NULL;
    bool ok = reader != NULL;

    for (size_t i = 0; i < hrr_value_count(notes); i++) {
        if (strcmp(hrr_value_at(notes, i)->name, "code_object") != 0)
            hrr_visit_payloads(hrr_value_at(notes, i), spare, &census->objects, NULL);
    }
    while (ok && (ok = hrr_skim_requested(request, reader, &call, error)) && call) {
        if (hrr_reader_decode(reader, error))
            hrr_visit_call_payloads(call, spare, &census->objects, NULL);
        else
            ok = hrr_overlook(request, error);
    }
    hrr_reader_close(reader);
    return ok;
}

static bool prune(const struct code_census *census, const struct hrr_payload *payload,
                  struct hrr_substitutes *substitutes, struct hrr_unused_code *unused,
                  struct hrr_error *error)
{
    struct hrr_substitute *substitute;
    uint8_t *bytes;

    if (!HRR_ARRAY_RESERVE(substitutes->items, substitutes->capacity, substitutes->count + 1))
        return hrr_fail_memory(error);
    bytes = hrr_payload_load(census->process, payload, error);
    if (!bytes)
        return hrr_overlook(unused->request, error);
    substitute = &substitutes->items[substitutes->count++];
    *substitute = (struct hrr_substitute){.payload = *payload, .bytes = bytes};
    if (!hrr_elf_prune(bytes, payload->size, &census->kernels, &unused->kernels, error))
        return false;
    substitute->hash = hrr_hash_bytes(bytes, payload->size);
    return true;
}

bool hrr_drop_unused_code(const struct hrr_process *process, struct hrr_substitutes *substitutes,
                          void *context, struct hrr_error *error)
{
    struct hrr_unused_code *unused = context;
    struct code_census census = {.process = process};
    bool ok = list_code(&census, error) &&
              (census.objects.count == 0 || spare_data(&census, unused->request, error));

    for (const struct hrr_map_entry *entry = hrr_map_next(&census.objects, NULL); ok && entry;
         entry = hrr_map_next(&census.objects, entry))
        ok = prune(&census, entry->pointer, substitutes, unused, error);
    hrr_map_free(&census.objects);
    hrr_string_map_free(&census.kernels);
    return ok;
}

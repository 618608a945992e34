/* The recorded code of a process's modules, in the form in which a runtime takes it. */
#pragma once

#include "common/buffer.h"
#include "common/map.h"

#include <hrr/archive.h>

/* The "code_object" notes of one module, in their order. */
struct hrr_object_list {
    const struct hrr_value *note;
    struct hrr_object_list *next;
    struct hrr_object_list *last; /* set in the first */
};

/* Puts the list of each module that has code under its id. */
bool hrr_modules_index(const struct hrr_process *process, struct hrr_map *modules,
                       struct hrr_error *error);
void hrr_modules_free(struct hrr_map *modules);

bool hrr_module_is_fat_binary(const struct hrr_process *process, uint64_t module);

/* Fills an empty `image` with a bundle, or with what was recorded if that was none. */
bool hrr_module_image(const struct hrr_process *process, const struct hrr_object_list *objects,
                      struct hrr_buffer *image, struct hrr_error *error);

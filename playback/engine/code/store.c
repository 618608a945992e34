#include "playback/engine/code/store.h"

bool hrr_code_image(const struct hrr_code *code, uint64_t module, struct hrr_buffer *image,
                    struct hrr_error *error)
{
    const struct hrr_replacement *replacement = hrr_map_get(&code->replaced_modules, module);
    const struct hrr_object_list *objects = hrr_map_get(&code->objects, module);

    if (replacement)
        return hrr_buffer_append(image, replacement->bundle.data, replacement->bundle.size) ||
               hrr_fail_memory(error);
    if (!objects)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "the archive holds no code for its module");
    return hrr_module_image(code->replay->process, objects, image, error);
}

const char *hrr_code_kernel_symbol(const struct hrr_code *code, const struct hrr_value *note)
{
    const struct hrr_replacement *replacement =
        hrr_map_get(&code->replaced_kernels, hrr_note_number(note, "id"));

    return replacement && replacement->symbol ? replacement->symbol : hrr_note_text(note, "name");
}

/* Notes modules, and stores the code that the used devices load. Needs the registry's lock. */
#pragma once

#include "common/buffer.h"
#include "common/code_object/image.h"
#include "runtime/code/registry.h"

/*
 * Notes a known module if need be, with its code for devices that have come into use since. Returns
 * whether this is its first use.
 */
bool hrr_module_use(struct hrr_module *module);

/* Notes a module for an image that a call passes in, with its code for `device`. */
void hrr_module_store_image(struct hrr_module *module, struct hrr_image *image, int device);

/* The same for an image that cannot be opened, whose code only the loader may give. */
void hrr_module_note_foreign(struct hrr_module *module, const struct hrr_error *error, int device);

/* Stores the ELF that the loader gave. If that is empty, it says why the module has no code. */
void hrr_module_store_loaded(struct hrr_module *module, const struct hrr_buffer *elf, int device);

/* Notes a module whose one code object is these bytes, whatever they are. */
void hrr_module_store_bytes(struct hrr_module *module, const void *data, size_t size, int device);

/* Says why an image is not stored, given the error from opening or reading it. */
void hrr_module_reject(const struct hrr_error *error);

/* NULL if no stored code describes the kernel. */
const struct hrr_kernel_metadata *hrr_module_describe(const struct hrr_module *module,
                                                      const char *kernel);

void hrr_module_after_fork(void);

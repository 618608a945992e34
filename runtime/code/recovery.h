/* Takes a module's code from ROCr's loader, where its image gave us none. */
#pragma once

#include "runtime/code/registry.h"

/*
 * For a symbol whose module has just been used. It needs the registry's lock, and may release it
 * for a while, so it returns the symbol again, or NULL if that has gone.
 */
struct hrr_symbol *hrr_recover_registered_code(struct hrr_symbol *symbol);

/* Before and after the call that loads an image. No other thread knows its module yet. */
void hrr_recover_image_begin(struct hrr_module *module);
void hrr_recover_image_end(struct hrr_module *module, bool is_loaded);

/* Matches the functions of the models with the entries of the manifest. */
#pragma once

#include "codegen/join/api.h"

/*
 * The result is fit for output only if nothing has been refused. `accepted` holds the names in the
 * baseline; if it is empty, no function counts as new. What the manifest lacks goes into `draft`.
 */
const struct hrr_api *hrr_api_join(const struct hrr_manifest *manifest, struct hrr_list models,
                                   const struct hrr_index *accepted, struct hrr_draft *draft);

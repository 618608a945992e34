/* Making a model from an SDK's headers, with libclang. */
#pragma once

#include "codegen/model/model.h"

/* The include folder of the SDK at `path`, or `path` itself if it is one. NULL if neither. */
const char *hrr_headers_find(const char *path);

/* NULL, with refusals, if they do not parse. Headers state no release, so the version stands in. */
struct hrr_header_model *hrr_headers_parse(const char *include);

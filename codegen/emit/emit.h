/* The text of each generated file. No emitter knows any function by its name. */
#pragma once

#include "codegen/join/api.h"

typedef void hrr_emitter(struct hrr_buffer *out, const struct hrr_api *api);

hrr_emitter hrr_emit_api_header;
hrr_emitter hrr_emit_functions;
hrr_emitter hrr_emit_types;
hrr_emitter hrr_emit_args_header;
hrr_emitter hrr_emit_invoke_header;
hrr_emitter hrr_emit_invokers;
hrr_emitter hrr_emit_capture_header;
hrr_emitter hrr_emit_capture;
hrr_emitter hrr_emit_playback_header;
hrr_emitter hrr_emit_playback;

/* Every generated file's text, by its path from the root. */
struct hrr_index hrr_emit_all(const struct hrr_api *api);

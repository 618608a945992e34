/* hrr_playback.h and hrr_playback.c: the hand-written parts of replay, by number. */
#include "codegen/emit/emit.h"
#include "codegen/emit/hooks.h"

static const struct hrr_hook_family hooks = {"hrr_replay_hook", "bool",
                                             "struct hrr_replay_call *call", true};
static const struct hrr_hook_family codecs = {
    "hrr_replay_codec", "bool",
    "struct hrr_replay_call *call, const struct hrr_slot *slot, const struct hrr_value *value",
    false};

void hrr_emit_playback_header(struct hrr_buffer *out, const struct hrr_api *api)
{
    hrr_buffer_printf(out, "#include \"generated/hrr_api.h\"\n\n");
    hrr_emit_hook_guard(out);
    hrr_buffer_printf(out, "struct hrr_replay_call;\nstruct hrr_value;\n");
    hrr_emit_hook_declarations(out, &hooks, api->vocabulary.replay_hooks);
    hrr_emit_hook_declarations(out, &codecs, api->vocabulary.words[HRR_WORD_CODEC]);
}

void hrr_emit_playback(struct hrr_buffer *out, const struct hrr_api *api)
{
    hrr_buffer_printf(out, "#include \"generated/hrr_playback.h\"\n");
    hrr_emit_hook_table(out, &hooks, api->vocabulary.replay_hooks);
    hrr_emit_hook_table(out, &codecs, api->vocabulary.words[HRR_WORD_CODEC]);
}

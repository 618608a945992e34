#include "archive/tool/values.h"

#include "common/array.h"

#include <string.h>

const char *hrr_symbol_of(const struct hrr_process *process, const char *note, uint64_t id)
{
    return hrr_value_text(hrr_value_find(hrr_process_note(process, note, id), "name"), "unknown");
}

const char *hrr_symbol_named_by(const struct hrr_process *process, const struct hrr_value *value)
{
    return hrr_symbol_of(process, value->kind == HRR_VALUE_KERNEL ? "kernel" : "variable",
                         value->number);
}

bool hrr_is_uncertain(const char *attachment)
{
    return strcmp(attachment, "host_uncertain") == 0 || strcmp(attachment, "upload_uncertain") == 0;
}

static bool visit_within(const struct hrr_value *value, const char *name,
                         hrr_payload_visitor *visit, void *context, struct hrr_error *error)
{
    if (value->kind == HRR_VALUE_PAYLOAD)
        return visit(&value->payload, name ? name : "result", context, error);
    for (size_t i = 0; i < hrr_value_count(value); i++) {
        const struct hrr_value *item = &value->list.items[i];

        if (!visit_within(item, name ? name : item->name, visit, context, error))
            return false;
    }
    return true;
}

bool hrr_visit_payloads(const struct hrr_value *value, hrr_payload_visitor *visit, void *context,
                        struct hrr_error *error)
{
    return visit_within(value, NULL, visit, context, error);
}

bool hrr_visit_call_payloads(const struct hrr_call *call, hrr_payload_visitor *visit, void *context,
                             struct hrr_error *error)
{
    const struct hrr_value *values[] = {&call->before, &call->inputs, &call->result, &call->outputs,
                                        &call->after};

    for (size_t i = 0; i < HRR_COUNT(values); i++) {
        if (!hrr_visit_payloads(values[i], visit, context, error))
            return false;
    }
    return true;
}

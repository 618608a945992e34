#include "model/model.h"

#include "model/graph/capture.h"
#include "model/graph/edits.h"

bool hrr_model_enter(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error)
{
    operation->order.captured = hrr_stream_capture_graph(&model->graphs, operation) != NULL;
    hrr_edits_enter(&model->graphs, operation);
    hrr_stream_capture_enter(&model->graphs, operation);
    return (operation->order.captured && operation->meaning.effect != HRR_EFFECT_DESTROY_STREAM) ||
           hrr_streams_enter(&model->streams, operation) || hrr_fail_memory(error);
}

bool hrr_model_leave(struct hrr_model *model, struct hrr_operation *operation,
                     struct hrr_error *error)
{
    if (!operation->order.captured && !hrr_streams_leave(&model->streams, operation))
        return hrr_fail_memory(error);
    return !operation->returned || (hrr_edits_leave(&model->graphs, operation, error) &&
                                    hrr_stream_capture_leave(&model->graphs, operation, error));
}

bool hrr_model_read(struct hrr_model *model, const struct hrr_meaning *meaning,
                    const struct hrr_call *call, struct hrr_operation *operation,
                    struct hrr_error *error)
{
    struct hrr_caller *caller = hrr_map_object(&model->callers, call->thread, sizeof *caller);

    if (!caller)
        return hrr_fail_memory(error);
    caller->id = call->thread;
    hrr_operation_of_record(operation, meaning, call, caller);
    return true;
}

bool hrr_model_pass(struct hrr_model *model, struct hrr_operation *operation,
                    struct hrr_error *error)
{
    bool succeeded =
        hrr_model_enter(model, operation, error) && hrr_model_leave(model, operation, error);

    hrr_clock_free(&operation->order.follows);
    return succeeded;
}

void hrr_model_free(struct hrr_model *model)
{
    hrr_map_free_objects(&model->callers);
    hrr_streams_free(&model->streams);
    hrr_stream_captures_free(&model->graphs);
    hrr_graphs_free(&model->graphs);
}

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

void hrr_model_free(struct hrr_model *model)
{
    hrr_streams_free(&model->streams);
    hrr_stream_captures_free(&model->graphs);
    hrr_graphs_free(&model->graphs);
}

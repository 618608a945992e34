/* Operations from native arguments, as capture makes them. */
#pragma once

#include "generated/hrr_api_args.h"
#include "model/api/lookup.h"
#include "model/model.h"
#include "tests/unit.h"

#define OPERATION(caller, name, ...)                                                               \
    operation_of(caller, HRR_API_##name, &(struct hrr_args_##name){__VA_ARGS__})

#define HANDLE(number) ((void *)(uintptr_t)(number))

static inline struct hrr_operation operation_of(struct hrr_caller *caller, unsigned function,
                                                void *arguments)
{
    struct hrr_operation operation = {
        .meaning = hrr_function_meaning(function, hrr_release_find("7.2.4")),
        .caller = caller,
        .arguments = arguments,
        .returned = true,
    };

    hrr_operation_read(&operation);
    return operation;
}

/* Returns where the model put it, without the clock. */
static inline struct hrr_order feed(struct hrr_model *model, struct hrr_operation operation)
{
    struct hrr_error error;

    assert_true(hrr_model_enter(model, &operation, &error));
    assert_true(hrr_model_leave(model, &operation, &error));
    hrr_clock_free(&operation.order.follows);
    return operation.order;
}

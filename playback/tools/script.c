#include "playback/tools/script.h"

#include "archive/notes.h"
#include "playback/engine/hip.h"

/* Pageable memory, far from where any runtime allocates. */
#define HOST_ADDRESS UINT64_C(0x10000000)

enum copy_kind {
    COPY_TO_DEVICE = 1,
    COPY_TO_HOST = 2,
};

static struct hrr_encoder *enter(const struct hrr_script *script, unsigned function)
{
    return hrr_stream_begin_entry(script->stream, function, 0, false);
}

/* The outputs go into the encoder that it returns. */
static struct hrr_encoder *begin_success(const struct hrr_script *script)
{
    struct hrr_encoder *outputs = hrr_stream_begin_return(script->stream);

    hrr_put_enum(outputs, HRR_HIP_SUCCESS);
    return outputs;
}

static struct hrr_encoder *turn(const struct hrr_script *script)
{
    hrr_stream_commit_entry(script->stream);
    return begin_success(script);
}

static void leave(const struct hrr_script *script)
{
    hrr_stream_commit_return(script->stream);
}

void hrr_script_load(const struct hrr_script *script, const char *kernel)
{
    if (script->is_registered)
        return;

    struct hrr_encoder *inputs = enter(script, HRR_API_hipModuleLoadData);
    hrr_put_absent(inputs);
    hrr_put_unsigned(inputs, HRR_SCRIPT_ID);
    hrr_put_handle(turn(script), HRR_SCRIPT_MODULE_HANDLE);
    leave(script);

    inputs = enter(script, HRR_API_hipModuleGetFunction);
    hrr_put_absent(inputs);
    hrr_put_handle(inputs, HRR_SCRIPT_MODULE_HANDLE);
    hrr_put_string(inputs, kernel);
    hrr_put_handle(turn(script), HRR_SCRIPT_KERNEL_HANDLE);
    leave(script);
}

static void attach_allocation(const struct hrr_script *script, uint64_t address, uint64_t size)
{
    struct hrr_encoder *allocated = hrr_stream_attach(script->stream, "allocated");

    hrr_put_record(allocated);
    hrr_put_address(hrr_put_key(allocated, "address"), address);
    hrr_put_unsigned(hrr_put_key(allocated, "size"), size);
    hrr_put_end(allocated);
}

static void note_variable(const struct hrr_script *script, uint64_t id, const char *name,
                          uint64_t size)
{
    struct hrr_encoder note = {0};

    hrr_put_unsigned(hrr_put_key(&note, "id"), id);
    hrr_put_string(hrr_put_key(&note, "name"), name);
    hrr_put_unsigned(hrr_put_key(&note, "module"), HRR_SCRIPT_ID);
    hrr_put_string(hrr_put_key(&note, "kind"), "global");
    hrr_put_unsigned(hrr_put_key(&note, "size"), size);
    hrr_put_opaque(hrr_put_key(&note, "handle"), HRR_SCRIPT_KERNEL_HANDLE + id);
    hrr_put_unsigned(hrr_put_key(&note, "constant"), 0);
    hrr_put_unsigned(hrr_put_key(&note, "external"), 0);
    hrr_writer_note(script->writer, "variable", &note);
}

void hrr_script_global(const struct hrr_script *script, uint64_t id, const char *name,
                       uint64_t address, uint64_t size)
{
    if (script->is_registered)
        note_variable(script, id, name, size);

    struct hrr_encoder *inputs = enter(script, script->is_registered ? HRR_API_hipGetSymbolAddress
                                                                     : HRR_API_hipModuleGetGlobal);
    hrr_put_absent(inputs);
    if (script->is_registered) {
        hrr_put_variable(inputs, id);
    } else {
        hrr_put_absent(inputs);
        hrr_put_handle(inputs, HRR_SCRIPT_MODULE_HANDLE);
        hrr_put_string(inputs, name);
    }

    struct hrr_encoder *outputs = turn(script);
    hrr_put_address(outputs, address);
    if (!script->is_registered)
        hrr_put_unsigned(outputs, size);
    attach_allocation(script, address, size);
    leave(script);
}

void hrr_script_allocate(const struct hrr_script *script, uint64_t address, uint64_t size)
{
    struct hrr_encoder *inputs = enter(script, HRR_API_hipMalloc);

    hrr_put_absent(inputs);
    hrr_put_unsigned(inputs, size);
    hrr_put_address(turn(script), address);
    attach_allocation(script, address, size);
    leave(script);
}

static void enter_copy(const struct hrr_script *script, uint64_t address, size_t size,
                       enum copy_kind kind)
{
    struct hrr_encoder *inputs = enter(script, HRR_API_hipMemcpy);

    hrr_put_address(inputs, kind == COPY_TO_DEVICE ? address : HOST_ADDRESS);
    hrr_put_address(inputs, kind == COPY_TO_DEVICE ? HOST_ADDRESS : address);
    hrr_put_unsigned(inputs, size);
    hrr_put_enum(inputs, kind);
}

/* The box is left open for more keys. */
static struct hrr_encoder *attach_box(const struct hrr_script *script, const char *name,
                                      const void *bytes, size_t size)
{
    struct hrr_payload payload = {0};

    hrr_writer_payload(script->writer, bytes, size, &payload);

    struct hrr_encoder *box = hrr_stream_attach(script->stream, name);
    hrr_put_record(box);
    hrr_put_address(hrr_put_key(box, "address"), HOST_ADDRESS);
    hrr_put_payload(hrr_put_key(box, "data"), &payload);
    return box;
}

void hrr_script_upload(const struct hrr_script *script, uint64_t address, const void *bytes,
                       size_t size)
{
    enter_copy(script, address, size, COPY_TO_DEVICE);
    hrr_put_end(attach_box(script, "upload", bytes, size));
    turn(script);
    leave(script);
}

void hrr_script_download(const struct hrr_script *script, uint64_t address, const void *bytes,
                         size_t size)
{
    enter_copy(script, address, size, COPY_TO_HOST);
    turn(script);

    struct hrr_encoder *box = attach_box(script, "download", bytes, size);
    hrr_put_address(hrr_put_key(box, "source"), address);
    hrr_put_end(box);
    leave(script);
}

static void put_argument_list(struct hrr_encoder *inputs, const struct hrr_launch *launch)
{
    const struct hrr_value *layout = hrr_value_find(launch->kernel, "arguments");

    hrr_put_list(inputs);
    for (size_t i = 0; i < hrr_value_count(layout); i++) {
        uint64_t offset = hrr_note_number(hrr_value_at(layout, i), "offset");
        uint64_t size = hrr_note_number(hrr_value_at(layout, i), "size");

        if (offset <= launch->argument_size && size <= launch->argument_size - offset)
            hrr_put_bytes(inputs, launch->arguments + offset, size);
        else
            hrr_put_unreadable(inputs, 0);
    }
    hrr_put_end(inputs);
}

static void put_sides(struct hrr_encoder *inputs, const uint32_t sides[3], bool as_struct)
{
    if (as_struct)
        hrr_put_struct(inputs);
    for (size_t axis = 0; axis < 3; axis++)
        hrr_put_unsigned(inputs, sides[axis]);
    if (as_struct)
        hrr_put_end(inputs);
}

static void put_module_arguments(struct hrr_encoder *inputs, const struct hrr_launch *launch)
{
    if (launch->came_packed) {
        hrr_put_null(inputs);
        hrr_put_bytes(inputs, launch->arguments, launch->argument_size);
    } else {
        put_argument_list(inputs, launch);
        if (!launch->geometry.is_cooperative)
            hrr_put_null(inputs);
    }
}

static unsigned function_for(const struct hrr_script *script, const struct hrr_launch *launch)
{
    if (script->is_registered)
        return launch->geometry.is_cooperative ? HRR_API_hipLaunchCooperativeKernel
                                               : HRR_API_hipLaunchKernel;
    if (launch->geometry.is_cooperative)
        return HRR_API_hipModuleLaunchCooperativeKernel;
    return hrr_launch_is_ragged(launch) ? HRR_API_hipExtModuleLaunchKernel
                                        : HRR_API_hipModuleLaunchKernel;
}

void hrr_script_launch(const struct hrr_script *script, const struct hrr_launch *launch)
{
    unsigned function = function_for(script, launch);
    bool counts_work_items = function == HRR_API_hipExtModuleLaunchKernel;
    struct hrr_encoder *inputs = enter(script, function);
    uint32_t grid[3];

    for (size_t axis = 0; axis < 3; axis++)
        grid[axis] = counts_work_items ? (uint32_t)launch->geometry.work_items[axis]
                                       : hrr_launch_blocks(launch, axis);
    hrr_put_kernel(inputs, HRR_SCRIPT_ID);
    put_sides(inputs, grid, script->is_registered);
    put_sides(inputs, launch->geometry.block, script->is_registered);
    if (script->is_registered)
        put_argument_list(inputs, launch);
    hrr_put_unsigned(inputs, launch->geometry.shared_bytes);
    hrr_put_handle(inputs, 0);
    if (!script->is_registered)
        put_module_arguments(inputs, launch);
    if (counts_work_items) {
        /* No events, and no flags. */
        hrr_put_handle(inputs, 0);
        hrr_put_handle(inputs, 0);
        hrr_put_unsigned(inputs, 0);
    }
    turn(script);
    leave(script);
}

void hrr_script_begin_wait(const struct hrr_script *script)
{
    enter(script, HRR_API_hipDeviceSynchronize);
    hrr_stream_commit_entry(script->stream);
}

void hrr_script_end_wait(const struct hrr_script *script)
{
    begin_success(script);
    leave(script);
}

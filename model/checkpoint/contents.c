#include "model/checkpoint/contents.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "generated/hrr_api_args.h"
#include "model/api/copy.h"
#include "model/api/hip_flags.h"
#include "model/checkpoint/values.h"

#include <limits.h>
#include <stdlib.h>

/* The pageable memory that the copies name, far from where any process allocates. */
#define HOST_ADDRESS UINT64_C(0x100000000000)

#define COPY_SIZE (16U << 20)

/* A block is stored once, however many checkpoints or allocations hold it. */
static void attach_blocks(struct hrr_script *script, enum hrr_attachment_kind kind,
                          uint64_t address, const uint8_t *bytes, size_t size)
{
    struct hrr_payload blocks[COPY_SIZE / HRR_CHECKPOINT_BLOCK];

    for (size_t offset = 0; offset < size; offset += HRR_CHECKPOINT_BLOCK) {
        const struct hrr_payload *block = &blocks[offset % COPY_SIZE / HRR_CHECKPOINT_BLOCK];

        if (block == blocks &&
            !hrr_writer_blocks(script->writer, bytes + offset, hrr_lesser(size - offset, COPY_SIZE),
                               HRR_CHECKPOINT_BLOCK, blocks))
            return;
        hrr_script_attach(
            script, &(struct hrr_attachment){kind, hrr_box_linear(address + offset, block->size),
                                             .data = *block});
    }
}

static void enter_copy(struct hrr_script *script, int device, uint64_t to, uint64_t from,
                       size_t size)
{
    struct hrr_encoder *inputs = hrr_script_enter(script, HRR_API_hipMemcpy, device);

    hrr_put_address(inputs, to);
    hrr_put_address(inputs, from);
    hrr_put_unsigned(inputs, size);
    hrr_put_enum(inputs, HRR_COPY_ANY_KIND);
}

void hrr_checkpoint_upload(struct hrr_script *script, int device, uint64_t address,
                           const void *bytes, size_t size)
{
    enter_copy(script, device, address, HOST_ADDRESS, size);
    attach_blocks(script, HRR_ATTACHED_UPLOAD, HOST_ADDRESS, bytes, size);
    hrr_script_succeed(script);
    hrr_script_leave(script);
}

void hrr_checkpoint_check(struct hrr_script *script, int device, uint64_t address,
                          const void *bytes, size_t size)
{
    enter_copy(script, device, HOST_ADDRESS, address, size);
    hrr_script_succeed(script);
    hrr_script_attach_bytes(script,
                            (struct hrr_attachment){HRR_ATTACHED_DOWNLOAD,
                                                    hrr_box_linear(HOST_ADDRESS, size),
                                                    .source = hrr_box_linear(address, size)},
                            bytes);
    hrr_script_leave(script);
}

static void begin_watching(struct hrr_script *script, uint64_t address, bool is_exposed)
{
    hrr_script_attach(script,
                      &(struct hrr_attachment){HRR_ATTACHED_HOST_REACH, .box.start = address});
    if (is_exposed)
        hrr_script_attach(
            script, &(struct hrr_attachment){HRR_ATTACHED_HOST_EXPOSED, .box.start = address});
}

void hrr_contents_write(struct hrr_script *script, const struct hrr_gpu_access *gpu, int device,
                        uint64_t address, uint64_t live, uint64_t size)
{
    struct hrr_watching watching = {0};
    bool is_watched = gpu->is_watched && gpu->is_watched(gpu->context, address, &watching);
    void *bytes = malloc(hrr_lesser(size, COPY_SIZE));

    if (!bytes) {
        hrr_script_fail_memory(script);
        return;
    }
    for (uint64_t done = 0; done < size && !hrr_writer_stopped(script->writer); done += COPY_SIZE) {
        size_t part = hrr_lesser(size - done, COPY_SIZE);

        if (watching.copy) {
            memcpy(bytes, (const uint8_t *)watching.copy + done, part);
        } else if (HRR_GPU_CALL(gpu, hipMemcpy, bytes, (void *)(live + done), part,
                                HRR_COPY_ANY_KIND)) {
            script->lack = "memory that HIP could not read";
            break;
        }
        if (gpu->to_recorded)
            gpu->to_recorded(gpu->context, bytes, part);
        if (!is_watched) {
            hrr_checkpoint_upload(script, device, address + done, bytes, part);
            continue;
        }
        /* Given as the CPU's writes, the bytes also become replay's copy. */
        hrr_script_enter(script, HRR_API_hipDeviceSynchronize, device);
        if (done == 0)
            begin_watching(script, address, watching.is_exposed);
        attach_blocks(script, HRR_ATTACHED_HOST_CHANGE, address + done, bytes, part);
        hrr_script_succeed(script);
        hrr_script_leave(script);
    }
    free(bytes);
}

/* hipMemcpy3DParms, which no release has changed. */
struct array_copy {
    struct {
        uint64_t array;
        uint64_t position[3];
        void *memory;
        uint64_t pitch, width, rows;
    } from, to;
    uint64_t extent[3];
    int32_t kind;
};

static void put_numbers(struct hrr_encoder *inputs, const uint64_t numbers[3])
{
    for (size_t i = 0; i < 3; i++)
        hrr_put_unsigned(inputs, numbers[i]);
    hrr_put_end(inputs);
}

static void put_side(struct hrr_encoder *inputs, uint64_t array, uint64_t address,
                     const uint64_t shape[3])
{
    hrr_put_handle(inputs, array);
    hrr_put_struct(inputs);
    put_numbers(inputs, (uint64_t[3]){0});
    hrr_put_struct(inputs);
    hrr_put_address(inputs, address);
    put_numbers(inputs, shape);
}

struct hrr_array_contents hrr_array_contents_read(const struct hrr_object *array,
                                                  const struct hrr_gpu_access *gpu)
{
    const uint64_t *extent = array->extent;
    uint64_t live = hrr_gpu_live(gpu, HRR_HANDLE_ARRAY, array->handle);
    struct hrr_channel_format format = {0};
    uint64_t bits = 0;

    HRR_GPU_CALL(gpu, hipGetChannelDesc, &format, (void *)live);
    for (size_t i = 0; i < HRR_COUNT(format.bits); i++)
        bits += (uint64_t)format.bits[i];

    uint64_t pitch = extent[0] * bits / CHAR_BIT;
    struct array_copy copy = {
        .from.array = live,
        .to = {.memory = pitch ? calloc(extent[1] * extent[2], pitch) : NULL,
               .pitch = pitch,
               .width = extent[0],
               .rows = extent[1]},
        .extent = {extent[0], extent[1], extent[2]},
        .kind = HRR_COPY_TO_HOST,
    };
    if (copy.to.memory && HRR_GPU_CALL(gpu, hipMemcpy3D, &copy) == 0)
        return (struct hrr_array_contents){copy.to.memory, pitch};
    free(copy.to.memory);
    return (struct hrr_array_contents){0};
}

void hrr_checkpoint_array(struct hrr_script *script, const struct hrr_object *array,
                          const struct hrr_array_contents *contents)
{
    const uint64_t *extent = array->extent;

    if (!contents->bytes) {
        script->lack = "an array that HIP could not read";
        return;
    }

    struct hrr_encoder *inputs = hrr_script_enter(script, HRR_API_hipMemcpy3D, array->device);
    hrr_put_struct(inputs);
    put_side(inputs, 0, HOST_ADDRESS, (uint64_t[]){contents->pitch, extent[0], extent[1]});
    put_side(inputs, array->handle, 0, (uint64_t[3]){0});
    hrr_put_struct(inputs);
    put_numbers(inputs, extent);
    hrr_put_enum(inputs, HRR_COPY_TO_DEVICE);
    hrr_put_end(inputs);
    attach_blocks(script, HRR_ATTACHED_UPLOAD, HOST_ADDRESS, contents->bytes,
                  contents->pitch * extent[1] * extent[2]);
    hrr_script_succeed(script);
    hrr_script_leave(script);
}

/* Images and samplers. Every image is linear, and the interpreter defines its descriptor. */
#include "softgpu/abi/image.h"

#include "common/log.h"
#include "softgpu/config.h"
#include "softgpu/isa/descriptor.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/allocation.h"

static bool is_layered(const struct hsa_image_shape *shape)
{
    return shape->geometry == HSA_GEOMETRY_1D_ARRAY || shape->geometry == HSA_GEOMETRY_2D_ARRAY;
}

/* A `row_pitch` of 0 leaves the choice to us. */
static enum hsa_status lay_out(const struct hsa_image_shape *shape, size_t row_pitch,
                               struct hrr_isa_image *image)
{
    uint64_t element_size = hrr_isa_image_element_size(shape->channel_order, shape->channel_type);
    size_t widest =
        shape->geometry == HSA_GEOMETRY_BUFFER ? HRR_IMAGE_MAX_BUFFER : HRR_ISA_IMAGE_MAX_SIDE;
    size_t depth = is_layered(shape) ? shape->layers : shape->depth;

    if (!hrr_softgpu.arch->has_images) {
        hrr_warn_once("%s has no images, so arrays, textures and surfaces fail",
                      hrr_softgpu.arch->name);
        return HSA_BAD_IMAGE_FORMAT;
    }
    if (element_size == 0)
        return HSA_BAD_IMAGE_FORMAT;
    if (shape->width > widest || shape->height > HRR_ISA_IMAGE_MAX_SIDE ||
        depth > HRR_ISA_IMAGE_MAX_DEPTH)
        return HSA_BAD_IMAGE_SIZE;
    if (row_pitch == 0)
        row_pitch = hrr_round_up(shape->width * element_size, HRR_IMAGE_ALIGNMENT);
    if (row_pitch < shape->width * element_size || row_pitch > UINT32_MAX)
        return HSA_BAD_IMAGE_PITCH;
    *image = (struct hrr_isa_image){
        .geometry = shape->geometry,
        .channel_order = shape->channel_order,
        .channel_type = shape->channel_type,
        .width = (uint32_t)shape->width,
        .height = (uint32_t)hrr_greater(shape->height, 1),
        .depth = (uint32_t)hrr_greater(depth, 1),
        .row_pitch = (uint32_t)row_pitch,
    };
    return HSA_OK;
}

enum hsa_status hsa_ext_image_data_get_info(struct hrr_agent *agent HSA_UNUSED,
                                            const struct hsa_image_shape *shape,
                                            uint32_t permissions HSA_UNUSED,
                                            struct hsa_image_needs *needs)
{
    struct hrr_isa_image image;
    enum hsa_status status = lay_out(shape, 0, &image);

    if (status == HSA_OK)
        *needs = (struct hsa_image_needs){(size_t)image.row_pitch * image.height * image.depth,
                                          HRR_IMAGE_ALIGNMENT};
    return status;
}

enum hsa_status hsa_ext_image_create_with_layout(struct hrr_agent *agent HSA_UNUSED,
                                                 const struct hsa_image_shape *shape, uint64_t data,
                                                 uint32_t permissions HSA_UNUSED,
                                                 uint32_t layout HSA_UNUSED, size_t row_pitch,
                                                 size_t slice_pitch, uint32_t **image)
{
    struct hrr_isa_image linear;
    enum hsa_status status = lay_out(shape, row_pitch, &linear);

    if (status != HSA_OK)
        return status;
    if (linear.depth > 1 && slice_pitch != 0 &&
        slice_pitch != (size_t)linear.row_pitch * linear.height)
        return HSA_BAD_IMAGE_PITCH;
    linear.address = data;
    *image = hrr_shared_allocate(HRR_ISA_IMAGE_WORDS * sizeof(uint32_t));
    if (!*image)
        return HSA_OUT_OF_RESOURCES;
    if (hrr_isa_image_encode(&linear, *image))
        return HSA_OK;
    hrr_shared_free(*image);
    *image = NULL;
    return HSA_BAD_IMAGE_FORMAT;
}

enum hsa_status hsa_ext_image_create(struct hrr_agent *agent, const struct hsa_image_shape *shape,
                                     uint64_t data, uint32_t permissions, uint32_t **image)
{
    return hsa_ext_image_create_with_layout(agent, shape, data, permissions, 0, 0, 0, image);
}

enum hsa_status hsa_ext_image_destroy(struct hrr_agent *agent HSA_UNUSED, uint32_t *image)
{
    hrr_shared_free(image);
    return HSA_OK;
}

enum hsa_status hsa_ext_sampler_create_v2(struct hrr_agent *agent HSA_UNUSED,
                                          const struct hsa_sampler_settings_by_axis *settings,
                                          uint32_t **sampler)
{
    struct hrr_isa_sampler described = {
        .normalized = settings->is_normalized,
        .linear = settings->is_linear,
        .address_mode = {settings->address_mode[0], settings->address_mode[1],
                         settings->address_mode[2]},
    };

    *sampler = hrr_shared_allocate(HRR_ISA_SAMPLER_WORDS * sizeof(uint32_t));
    if (!*sampler)
        return HSA_OUT_OF_RESOURCES;
    hrr_isa_sampler_encode(&described, *sampler);
    return HSA_OK;
}

enum hsa_status hsa_ext_sampler_create(struct hrr_agent *agent,
                                       const struct hsa_sampler_settings *settings,
                                       uint32_t **sampler)
{
    uint32_t mode = settings->address_mode;
    struct hsa_sampler_settings_by_axis by_axis = {
        settings->is_normalized, settings->is_linear, {mode, mode, mode}};

    return hsa_ext_sampler_create_v2(agent, &by_axis, sampler);
}

enum hsa_status hsa_ext_sampler_destroy(struct hrr_agent *agent HSA_UNUSED, uint32_t *sampler)
{
    hrr_shared_free(sampler);
    return HSA_OK;
}

/* HSA's images and samplers. A handle is the address of a descriptor that kernels can read. */
#pragma once

#include "softgpu/abi/system.h"

enum hsa_geometry {
    HSA_GEOMETRY_1D,
    HSA_GEOMETRY_2D,
    HSA_GEOMETRY_3D,
    HSA_GEOMETRY_1D_ARRAY,
    HSA_GEOMETRY_2D_ARRAY,
    HSA_GEOMETRY_BUFFER,
};

/* Sizes that the geometry lacks are 0. */
struct hsa_image_shape {
    enum hsa_geometry geometry;
    size_t width;
    size_t height;
    size_t depth;
    size_t layers;
    uint32_t channel_type;
    uint32_t channel_order;
};

struct hsa_image_needs {
    size_t size;
    size_t alignment;
};

struct hsa_sampler_settings {
    uint32_t is_normalized;
    uint32_t is_linear;
    uint32_t address_mode;
};

struct hsa_sampler_settings_by_axis {
    uint32_t is_normalized;
    uint32_t is_linear;
    uint32_t address_mode[3];
};

HSA_EXPORT enum hsa_status hsa_ext_image_data_get_info(struct hrr_agent *agent,
                                                       const struct hsa_image_shape *shape,
                                                       uint32_t permissions,
                                                       struct hsa_image_needs *needs);
HSA_EXPORT enum hsa_status hsa_ext_image_create(struct hrr_agent *agent,
                                                const struct hsa_image_shape *shape, uint64_t data,
                                                uint32_t permissions, uint32_t **image);
HSA_EXPORT enum hsa_status hsa_ext_image_create_with_layout(struct hrr_agent *agent,
                                                            const struct hsa_image_shape *shape,
                                                            uint64_t data, uint32_t permissions,
                                                            uint32_t layout, size_t row_pitch,
                                                            size_t slice_pitch, uint32_t **image);
HSA_EXPORT enum hsa_status hsa_ext_image_destroy(struct hrr_agent *agent, uint32_t *image);
HSA_EXPORT enum hsa_status hsa_ext_sampler_create(struct hrr_agent *agent,
                                                  const struct hsa_sampler_settings *settings,
                                                  uint32_t **sampler);
HSA_EXPORT enum hsa_status
hsa_ext_sampler_create_v2(struct hrr_agent *agent,
                          const struct hsa_sampler_settings_by_axis *settings, uint32_t **sampler);
HSA_EXPORT enum hsa_status hsa_ext_sampler_destroy(struct hrr_agent *agent, uint32_t *sampler);

/* Image instructions, and the buffer instructions that convert formats in the same way. */
#include "softgpu/isa/buffer.h"
#include "softgpu/isa/descriptor.h"
#include "softgpu/isa/vector.h"

#include <math.h>

/* Hardware places a sample to this fraction of a texel. */
#define SUBTEXEL_STEPS 256

/* Far outside any image, yet exact as an integer. */
#define MAX_COORDINATE 0x1p30

enum {
    NO_LEVEL,
    HAS_LEVEL, /* a mipmap level follows the coordinates. Our images have only level 0 */
};

/* One lane's view of an instruction. */
struct image_access {
    struct hrr_isa_wave *wave;
    const struct hrr_isa_instruction *instruction;
    struct hrr_isa_surface surface;
    unsigned lane;
};

typedef bool lane_step(const struct image_access *access, uint32_t values[4]);

static unsigned coordinate_count(const struct hrr_isa_surface *surface)
{
    return surface->dimensions + surface->is_array;
}

static uint32_t coordinate(const struct image_access *access, unsigned position)
{
    unsigned index = access->instruction->addressing.coordinates[position];

    return hrr_isa_row(access->wave, index)[access->lane];
}

/* Returns false if the position is outside the image. */
static bool texel_address(const struct hrr_isa_surface *surface, const int64_t position[3],
                          uint64_t *address)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (position[axis] < 0 || position[axis] >= surface->size[axis])
            return false;
    }
    *address = surface->address + (uint64_t)position[0] * hrr_isa_texel_size(&surface->format) +
               (uint64_t)(position[2] * surface->size[1] + position[1]) * surface->row_pitch;
    return true;
}

/* Outside the image, every stored channel reads as zero. */
static bool read_texel(const struct image_access *access, const int64_t position[3],
                       uint32_t values[4])
{
    const struct hrr_isa_texel_format *format = &access->surface.format;
    uint8_t bytes[HRR_ISA_MAX_TEXEL_SIZE] = {0};
    uint64_t address;

    if (texel_address(&access->surface, position, &address) &&
        !hrr_isa_move_bytes(access->wave, access->lane, address, bytes, hrr_isa_texel_size(format),
                            HRR_ISA_READ))
        return false;
    hrr_isa_texel_unpack(format, bytes, values);
    return true;
}

static void integer_position(const struct image_access *access, int64_t position[3])
{
    const struct hrr_isa_surface *surface = &access->surface;

    for (unsigned axis = 0; axis < 3; axis++)
        position[axis] = axis < surface->dimensions ? coordinate(access, axis) : 0;
    if (surface->is_array)
        position[2] = coordinate(access, surface->dimensions);
    if (access->instruction->meaning->variant == HAS_LEVEL &&
        coordinate(access, coordinate_count(surface)) != 0)
        position[0] = -1;
}

static bool load_lane(const struct image_access *access, uint32_t values[4])
{
    int64_t position[3];

    integer_position(access, position);
    return read_texel(access, position, values);
}

static bool store_lane(const struct image_access *access, uint32_t values[4])
{
    const struct hrr_isa_texel_format *format = &access->surface.format;
    uint8_t bytes[HRR_ISA_MAX_TEXEL_SIZE];
    int64_t position[3];
    uint64_t address;

    integer_position(access, position);
    hrr_isa_texel_pack(format, values, bytes);
    return !texel_address(&access->surface, position, &address) ||
           hrr_isa_move_bytes(access->wave, access->lane, address, bytes,
                              hrr_isa_texel_size(format), HRR_ISA_WRITE);
}

static int64_t wrapped(int64_t index, int64_t size, enum hrr_isa_wrap wrap)
{
    int64_t in_two_periods = (index % (2 * size) + 2 * size) % (2 * size);

    switch (wrap) {
    case HRR_ISA_REPEAT:
        return in_two_periods % size;
    case HRR_ISA_MIRROR:
        return in_two_periods < size ? in_two_periods : 2 * size - 1 - in_two_periods;
    case HRR_ISA_CLAMP_TO_EDGE:
        return BOUNDED(index, 0, size - 1);
    default:
        return index;
    }
}

static double real_coordinate(const struct image_access *access, unsigned position, double scale)
{
    double value = (f32)(f32_from_bits(coordinate(access, position)) * scale);

    return isnan(value) ? 0 : BOUNDED(value, -MAX_COORDINATE, MAX_COORDINATE);
}

/* The two texels that a sample lies between along each axis, and the second one's weight. */
struct footprint {
    int64_t texels[3][2];
    double weights[3];
};

static struct footprint find_footprint(const struct image_access *access,
                                       const struct hrr_isa_filter *filter)
{
    const struct hrr_isa_surface *surface = &access->surface;
    bool unnormalized = filter->unnormalized || access->instruction->addressing.unnormalized;
    struct footprint footprint = {0};

    for (unsigned axis = 0; axis < surface->dimensions; axis++) {
        double place = real_coordinate(access, axis, unnormalized ? 1 : surface->size[axis]);

        if (filter->linear) {
            place = roundeven((place - 0.5) * SUBTEXEL_STEPS) / SUBTEXEL_STEPS;
            footprint.weights[axis] = place - floor(place);
        }
        for (int side = 0; side < 2; side++)
            footprint.texels[axis][side] =
                wrapped((int64_t)floor(place) + side, surface->size[axis], filter->wrap[axis]);
    }
    if (surface->is_array)
        footprint.texels[2][0] =
            wrapped((int64_t)roundeven(real_coordinate(access, surface->dimensions, 1)),
                    surface->size[2], HRR_ISA_CLAMP_TO_EDGE);
    return footprint;
}

static bool sample_lane(const struct image_access *access, uint32_t values[4])
{
    unsigned sampler = access->instruction->sources[HRR_ISA_EXTRA].index;
    struct hrr_isa_filter filter = hrr_isa_filter_read(&access->wave->sgprs[sampler]);
    enum hrr_isa_number_format number = access->surface.format.number;
    struct footprint footprint;
    double sums[4] = {0};

    filter.linear &= number != HRR_ISA_UINT && number != HRR_ISA_SINT;
    footprint = find_footprint(access, &filter);
    for (unsigned corner = 0; corner < 8; corner++) {
        int64_t position[3];
        double weight = 1;

        for (unsigned axis = 0; axis < 3; axis++) {
            bool side = hrr_isa_bit(corner, axis);

            position[axis] = footprint.texels[axis][side];
            weight *= side ? footprint.weights[axis] : 1 - footprint.weights[axis];
        }
        if (weight == 0)
            continue;
        if (!read_texel(access, position, values))
            return false;
        if (weight == 1)
            return true;
        for (unsigned channel = 0; channel < 4; channel++)
            sums[channel] += weight * f32_from_bits(values[channel]);
    }
    for (unsigned channel = 0; channel < 4; channel++)
        values[channel] = f32_to_bits((f32)sums[channel]);
    return true;
}

/* The channels in `channels` take consecutive registers. */
static void read_channels(struct hrr_isa_wave *wave, const struct hrr_isa_operand *data,
                          unsigned lane, unsigned channels, uint32_t values[4])
{
    unsigned next = data->index;

    for (unsigned channel = 0; channel < 4; channel++) {
        bool is_given = data->kind == HRR_ISA_VGPR && hrr_isa_bit(channels, channel);

        values[channel] = is_given ? hrr_isa_row(wave, next++)[lane] : 0;
    }
}

static void write_channels(struct hrr_isa_wave *wave, const struct hrr_isa_operand *destination,
                           unsigned lane, unsigned channels, const uint32_t values[4])
{
    unsigned next = destination->index;

    for (unsigned channel = 0; channel < 4 && destination->kind == HRR_ISA_VGPR; channel++) {
        if (hrr_isa_bit(channels, channel))
            hrr_isa_row(wave, next++)[lane] = values[channel];
    }
}

static void run_lanes(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                      lane_step *step)
{
    struct image_access access = {.wave = wave, .instruction = instruction};
    unsigned channels = instruction->addressing.channels;

    if (!hrr_isa_surface_read(wave->architecture->generation,
                              &wave->sgprs[instruction->sources[HRR_ISA_BASE].index],
                              &access.surface)) {
        if (hrr_isa_exec(wave))
            hrr_isa_refuse(wave, instruction);
        return;
    }
    for (uint64_t left = hrr_isa_exec(wave); left; left &= left - 1) {
        uint32_t values[4];

        access.lane = hrr_isa_first_lane(left);
        read_channels(wave, &instruction->sources[HRR_ISA_DATA], access.lane, channels, values);
        if (!step(&access, values))
            return;
        write_channels(wave, &instruction->destination, access.lane, channels, values);
    }
}

static void load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    run_lanes(wave, instruction, load_lane);
}

static void store(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    run_lanes(wave, instruction, store_lane);
}

static void sample(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    run_lanes(wave, instruction, sample_lane);
}

/* The opcode's variant is the mask of the channels that it moves. */
static void move_formatted(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    uint32_t word = wave->sgprs[instruction->sources[HRR_ISA_BASE].index + 3];
    bool is_store = instruction->sources[HRR_ISA_DATA].kind != HRR_ISA_ABSENT;
    unsigned channels = instruction->meaning->variant;
    struct hrr_isa_texel_format format;
    struct hrr_isa_addresses addresses;

    if (instruction->addressing.to_lds ||
        !hrr_isa_buffer_format_read(wave->architecture->generation, word, &format)) {
        hrr_isa_refuse(wave, instruction);
        return;
    }
    if (!hrr_isa_buffer_addresses(wave, instruction, 0, hrr_isa_texel_size(&format), &addresses))
        return;
    for (uint64_t left = hrr_isa_exec(wave); left; left &= left - 1) {
        unsigned lane = hrr_isa_first_lane(left);
        uint8_t bytes[HRR_ISA_MAX_TEXEL_SIZE];
        uint32_t values[4];

        read_channels(wave, &instruction->sources[HRR_ISA_DATA], lane, channels, values);
        hrr_isa_texel_pack(&format, values, bytes);
        if (hrr_isa_bit(addresses.lanes, lane) &&
            !hrr_isa_move_bytes(wave, lane, addresses.of[lane], bytes, hrr_isa_texel_size(&format),
                                is_store ? HRR_ISA_WRITE : HRR_ISA_READ))
            return;
        hrr_isa_texel_unpack(&format, bytes, values);
        write_channels(wave, &instruction->destination, lane, channels, values);
    }
}

const struct hrr_isa_meaning hrr_isa_image_meanings[] = {
    {"image_load", {U128}, load, .variant = NO_LEVEL},
    {"image_load_mip", {U128}, load, .variant = HAS_LEVEL},
    {"image_store", {NONE}, store, .variant = NO_LEVEL},
    {"image_store_mip", {NONE}, store, .variant = HAS_LEVEL},
    {"image_sample", {U128, NONE, NONE, U128}, sample, .variant = NO_LEVEL},

    {"buffer_load_format_x", {U32, U64}, move_formatted, .variant = 0x1},
    {"buffer_load_format_xy", {U64, U64}, move_formatted, .variant = 0x3},
    {"buffer_load_format_xyz", {U96, U64}, move_formatted, .variant = 0x7},
    {"buffer_load_format_xyzw", {U128, U64}, move_formatted, .variant = 0xf},
    {"buffer_store_format_x", {NONE, U64, U32}, move_formatted, .variant = 0x1},
    {"buffer_store_format_xy", {NONE, U64, U64}, move_formatted, .variant = 0x3},
    {"buffer_store_format_xyz", {NONE, U64, U96}, move_formatted, .variant = 0x7},
    {"buffer_store_format_xyzw", {NONE, U64, U128}, move_formatted, .variant = 0xf},
    {0},
};

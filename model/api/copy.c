#include "model/api/copy.h"

#include "generated/hrr_api.h"
#include "model/api/slot.h"
#include "model/api/type.h"

/* What the arguments say of one side. A pitch or a number of rows of 0 means no gaps. */
struct side {
    void **address;
    void **array;
    void **variable;
    uint64_t x, y, z;
    uint64_t pitch;
    uint64_t pitch_columns;
    uint64_t rows;
};

struct statement {
    struct side to;
    struct side from;
    uint64_t width;
    uint64_t columns;
    uint64_t height;
    uint64_t depth;
    uint64_t element_size;
    uint64_t offset;
    bool pitched;
    unsigned sides_called_device;
};

static const struct statement blank = {.height = 1, .depth = 1, .element_size = 1};

/* Where the number with this role belongs, inside a struct that describes `side`, or NULL. */
static uint64_t *number_for(struct statement *statement, struct side *side, unsigned role)
{
    const struct {
        unsigned role;
        uint64_t *number;
    } numbers[] = {
        {HRR_ROLE_WIDTH, &statement->width},
        {HRR_ROLE_COLUMNS, &statement->columns},
        {HRR_ROLE_HEIGHT, &statement->height},
        {HRR_ROLE_DEPTH, &statement->depth},
        {HRR_ROLE_ELEMENT_SIZE, &statement->element_size},
        {HRR_ROLE_OFFSET, &statement->offset},
        {HRR_ROLE_TO_PITCH, &statement->to.pitch},
        {HRR_ROLE_TO_ROWS, &statement->to.rows},
        {HRR_ROLE_TO_X, &statement->to.x},
        {HRR_ROLE_TO_Y, &statement->to.y},
        {HRR_ROLE_TO_Z, &statement->to.z},
        {HRR_ROLE_FROM_PITCH, &statement->from.pitch},
        {HRR_ROLE_FROM_ROWS, &statement->from.rows},
        {HRR_ROLE_FROM_X, &statement->from.x},
        {HRR_ROLE_FROM_Y, &statement->from.y},
        {HRR_ROLE_FROM_Z, &statement->from.z},
        {HRR_ROLE_PITCH, side ? &side->pitch : NULL},
        {HRR_ROLE_PITCH_COLUMNS, side ? &side->pitch_columns : NULL},
        {HRR_ROLE_ROWS, side ? &side->rows : NULL},
        {HRR_ROLE_X, side ? &side->x : NULL},
        {HRR_ROLE_Y, side ? &side->y : NULL},
        {HRR_ROLE_Z, side ? &side->z : NULL},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].role == role)
            return numbers[i].number;
    return NULL;
}

static bool holds(const struct hrr_slot *slot, const char *name)
{
    const struct hrr_enumerator *enumerator = hrr_enumerator_by_name(slot->field->type, name);
    return enumerator && hrr_slot_load(slot) == (uint64_t)enumerator->value;
}

static void read_leaf(struct statement *statement, struct side *side, const struct hrr_slot *slot)
{
    const struct hrr_field *field = slot->field;
    if (side && field->type->shape == HRR_SHAPE_ADDRESS) {
        side->address = slot->memory;
    } else if (side && field->type->shape == HRR_SHAPE_HANDLE) {
        side->array = slot->memory;
    } else if (side && field->type->shape == HRR_SHAPE_CODEC) {
        side->variable = slot->memory;
    } else if (field->type->shape == HRR_SHAPE_ENUM) {
        if (holds(slot, "hipMemcpyDeviceToDevice") || holds(slot, "hipMemcpyDeviceToDeviceNoCU"))
            statement->sides_called_device = 2;
        statement->sides_called_device += holds(slot, "hipMemoryTypeDevice");
    } else if (field->role == HRR_ROLE_ELEMENT) {
        statement->element_size = field->type->size;
    } else if (field->role) {
        uint64_t *number = number_for(statement, side, field->role);
        if (number)
            *number = hrr_slot_load(slot);
        statement->pitched |= field->role == HRR_ROLE_HEIGHT;
    }
}

static void read_members(const struct hrr_copy_reader *reader, struct statement *statement,
                         struct side *outer, const struct hrr_slot *holder,
                         const struct hrr_type *type, void *memory)
{
    for (uint32_t i = 0; i < type->length; i++) {
        const struct hrr_field *field = &type->fields[i];
        struct hrr_slot slot = hrr_slot_of(type, memory, field);
        if (!hrr_member_is_live(holder, &slot) || hrr_field_is_counted(field))
            continue;
        struct side *side = field->role == HRR_ROLE_TO     ? &statement->to
                            : field->role == HRR_ROLE_FROM ? &statement->from
                                                           : outer;
        bool indirect = field->type->shape == HRR_SHAPE_POINTER;
        const struct hrr_type *inner = indirect ? field->type->element : field->type;
        if (inner->shape == HRR_SHAPE_STRUCT || inner->shape == HRR_SHAPE_UNION) {
            uint64_t count;
            void *members =
                indirect ? hrr_slot_elements(&slot, reader->readable, &count) : slot.memory;
            if (members)
                read_members(reader, statement, side, &slot, inner, members);
        } else if (!indirect) {
            read_leaf(statement, side, &slot);
        }
    }
}

static bool is_set(void *const *pointer)
{
    return pointer && *pointer;
}

/* Adds `count` times `size` to `*sum`. False on overflow. */
static bool advance(uint64_t *sum, uint64_t count, uint64_t size)
{
    uint64_t product;
    return !__builtin_mul_overflow(count, size, &product) &&
           !__builtin_add_overflow(*sum, product, sum);
}

static bool measure(const struct statement *statement, const struct side *side, uint64_t column,
                    struct hrr_box *box)
{
    box->rows = statement->height;
    box->slices = statement->depth;
    box->pitch = side->pitch;
    if (!advance(&box->width, statement->width, statement->element_size) ||
        !advance(&box->width, statement->columns, column) ||
        !advance(&box->pitch, side->pitch_columns, column))
        return false;
    if (box->pitch == 0)
        box->pitch = box->width;
    return advance(&box->slice_pitch, side->rows ? side->rows : box->rows, box->pitch) &&
           advance(&box->start, side->x, 1) && advance(&box->start, side->y, box->pitch) &&
           advance(&box->start, side->z, box->slice_pitch) && hrr_box_normalize(box);
}

static struct hrr_copy_side resolve(const struct statement *statement, const struct side *side,
                                    uint64_t column)
{
    struct hrr_copy_side result = {0};
    if (is_set(side->array))
        return (struct hrr_copy_side){.kind = HRR_SIDE_ARRAY, .pointer = side->array};
    if (is_set(side->variable)) {
        result.kind = HRR_SIDE_VARIABLE;
        result.pointer = side->variable;
        result.box.start = statement->offset;
    } else if (is_set(side->address)) {
        result.kind = HRR_SIDE_ADDRESS;
        result.pointer = side->address;
        result.box.start = (uintptr_t)*side->address;
    }
    if (result.kind == HRR_SIDE_NONE || !measure(statement, side, column, &result.box))
        result.box = (struct hrr_box){0};
    return result;
}

static uint64_t element_size(const struct hrr_copy_reader *reader, void *array)
{
    struct hrr_channel_format format = {0};
    reader->describe(array, &format);
    return (uint64_t)(format.bits[0] + format.bits[1] + format.bits[2] + format.bits[3]) / 8;
}

static void announce(const struct hrr_copy_reader *reader, const struct statement *statement)
{
    void **array = is_set(statement->from.array) ? statement->from.array : statement->to.array;
    uint64_t column = statement->columns && is_set(array) ? element_size(reader, *array) : 1;
    struct hrr_copy copy = {
        .to = resolve(statement, &statement->to, column),
        .from = resolve(statement, &statement->from, column),
        .pitched = statement->pitched,
        .is_called_on_device = statement->sides_called_device == 2 && !is_set(array),
    };
    if (copy.to.kind != HRR_SIDE_NONE || copy.from.kind != HRR_SIDE_NONE)
        reader->visit(&copy, reader->context);
}

static void visit_struct(const struct hrr_copy_reader *reader, const struct hrr_type *type,
                         void *memory)
{
    struct statement statement = blank;
    read_members(reader, &statement, NULL, NULL, type, memory);
    announce(reader, &statement);
}

/* A batch that is three lists side by side. */
static void visit_lists(const struct hrr_copy_reader *reader, const struct hrr_type *arguments,
                        void *memory)
{
    struct hrr_slot to = hrr_slot_by_role(arguments, memory, HRR_ROLE_TO);
    struct hrr_slot from = hrr_slot_by_role(arguments, memory, HRR_ROLE_FROM);
    struct hrr_slot width = hrr_slot_by_role(arguments, memory, HRR_ROLE_WIDTH);
    uint64_t count = 0;
    void **targets = hrr_slot_elements(&to, reader->readable, &count);
    void **sources = hrr_slot_elements(&from, reader->readable, &count);
    const size_t *widths = hrr_slot_elements(&width, reader->readable, &count);
    for (uint64_t i = 0; targets && sources && widths && i < count; i++) {
        struct statement statement = blank;
        statement.to.address = &targets[i];
        statement.from.address = &sources[i];
        statement.width = widths[i];
        announce(reader, &statement);
    }
}

void hrr_copies_visit(const struct hrr_type *arguments, void *memory,
                      const struct hrr_copy_reader *reader)
{
    struct hrr_slot batch = hrr_slot_by_role(arguments, memory, HRR_ROLE_BATCH);
    const struct hrr_field *to = hrr_field_by_role(arguments, HRR_ROLE_TO);
    if (batch.field) {
        const struct hrr_type *element = batch.field->type->element;
        uint64_t count;
        char *elements = hrr_slot_elements(&batch, reader->readable, &count);
        for (uint64_t i = 0; elements && i < count; i++)
            visit_struct(reader, element, elements + i * element->size);
    } else if (to && hrr_field_is_counted(to)) {
        visit_lists(reader, arguments, memory);
    } else {
        visit_struct(reader, arguments, memory);
    }
}

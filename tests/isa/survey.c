/*
 * isa-survey PROCESSORS FILE... decodes all the device code that the files have for the processors,
 * whose names have commas between. For scripts/check-decoding it prints these lines:
 *
 *   PROCESSOR sample WORDS         a part of the distinct instructions, and all those it refuses
 *   PROCESSOR total COUNT DISTINCT
 */
#include "common/code_object/elf.h"
#include "common/code_object/image.h"
#include "common/hash.h"
#include "common/map.h"
#include "processor.h"
#include "softgpu/isa/wave.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SURVEYS 16
#define BUNDLE_ALIGNMENT 4096

/* A sample has the first instructions of each mnemonic, and then one in so many. */
#define FIRST_SAMPLED 20
#define SAMPLING 100

struct survey {
    struct hrr_isa_processor processor;
    struct hrr_map sizes;  /* of the instructions seen, by their first word or two */
    struct hrr_map counts; /* of distinct instructions, by the address of the mnemonic */
    size_t total;
};

static struct survey surveys[MAX_SURVEYS];
static size_t survey_count;

static struct hrr_map_entry *insert(struct hrr_map *map, uint64_t key)
{
    struct hrr_map_entry *entry = hrr_map_insert(map, key);

    if (!entry)
        abort();
    return entry;
}

/* Returns the instruction's size. */
static size_t take_instruction(struct survey *survey, const uint32_t words[HRR_ISA_MAX_WORDS])
{
    uint64_t long_key = (uint64_t)words[0] << 32 | words[1];
    struct hrr_map_entry *seen = hrr_map_find(&survey->sizes, words[0]);
    struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS];
    const struct hrr_isa_instruction *last;

    if (seen || (seen = hrr_map_find(&survey->sizes, long_key)))
        return seen->number;
    last = parts - 1 +
           hrr_isa_decode(survey->processor.isa, survey->processor.wave_size, words, parts);
    insert(&survey->sizes, last->size == 4 ? words[0] : long_key)->number = last->size;
    if (insert(&survey->counts, (uintptr_t)last->name)->number++ < FIRST_SAMPLED ||
        hrr_hash_bytes(words, last->size).low % SAMPLING == 0 || last->run == hrr_isa_refuse) {
        printf("%s sample", survey->processor.name);
        for (unsigned i = 0; i < last->size / 4U; i++)
            printf(" %08X", words[i]);
        putchar('\n');
    }
    return last->size;
}

static void take_code(struct survey *survey, const uint8_t *code, size_t size)
{
    for (size_t offset = 0; offset < size; survey->total++) {
        uint32_t words[HRR_ISA_MAX_WORDS] = {0};

        memcpy(words, code + offset, size - offset < sizeof words ? size - offset : sizeof words);
        offset += words[0] == 0 ? 4 : take_instruction(survey, words);
    }
}

static void take_object(struct survey *survey, struct hrr_image *image, size_t index)
{
    size_t size;
    const void *data = hrr_image_read(image, index, &size, NULL);
    struct hrr_elf elf;

    if (!data || !hrr_elf_open(&elf, data, size, NULL))
        abort();
    for (size_t i = 0; i < elf.header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(&elf, i);

        if (section.sh_flags & SHF_EXECINSTR)
            take_code(survey, elf.data + section.sh_offset, section.sh_size);
    }
}

static void take_image(struct hrr_image *image)
{
    for (struct survey *survey = surveys; survey < surveys + survey_count; survey++) {
        struct hrr_target device;

        hrr_target_parse(survey->processor.name, &device);
        for (size_t i = hrr_image_next_match(image, &device, 0); i < hrr_image_count(image);
             i = hrr_image_next_match(image, &device, i + 1))
            take_object(survey, image, i);
    }
}

/* A file is an image, or a program or library whose bundles each start a page. */
static bool take_file(const char *path)
{
    int file = open(path, O_RDONLY);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    uint8_t *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);

    close(file);
    if (data == MAP_FAILED)
        return false;
    for (size_t offset = 0; offset < size; offset += BUNDLE_ALIGNMENT) {
        struct hrr_image *image = offset && hrr_elf_has_magic(data + offset, size - offset)
                                      ? NULL
                                      : hrr_image_open(data + offset, size - offset, NULL);

        if (image)
            take_image(image);
        hrr_image_close(image);
    }
    return munmap(data, size) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    for (char *name = strtok(argv[1], ","); name; name = strtok(NULL, ",")) {
        if (survey_count == MAX_SURVEYS ||
            !find_processor(name, &surveys[survey_count++].processor))
            return 2;
    }
    for (int i = 2; i < argc; i++) {
        if (!take_file(argv[i]))
            return 1;
    }
    for (struct survey *survey = surveys; survey < surveys + survey_count; survey++)
        printf("%s total %zu %zu\n", survey->processor.name, survey->total, survey->sizes.count);
    return 0;
}

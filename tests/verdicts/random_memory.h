// The memory of random_program.hip: buffers of every kind, each cut into slices that lie side by
// side, and what each slice must hold.
#pragma once
#include "case.h"
#include "random_kernels.h"

#include <array>
#include <deque>
#include <random>
#include <set>

// Unlike the standard distributions, it gives the same numbers with every C++ library.
class Random
{
  public:
    explicit Random(uint64_t seed) : engine(seed)
    {
    }
    uint64_t next()
    {
        return engine();
    }
    size_t below(size_t limit)
    {
        return next() % limit;
    }
    size_t between(size_t low, size_t high)
    {
        return low + below(high - low + 1);
    }
    bool one_in(size_t count)
    {
        return below(count) == 0;
    }
    template <typename List> auto &pick(List &list)
    {
        return list[below(list.size())];
    }

  private:
    std::mt19937_64 engine;
};

enum class Kind {
    device,
    pinned,
    managed,
    registered,
    pageable
};

struct Buffer {
    Kind kind;
    uint8_t *address;    // as the allocator gave it
    uint8_t *on_the_gpu; // differs for registered memory
};

inline Buffer allocate(Kind kind, size_t size)
{
    void *address = nullptr, *on_the_gpu = nullptr;
    if (kind == Kind::device)
        HIP(hipMalloc(&address, size));
    else if (kind == Kind::pinned)
        HIP(hipHostMalloc(&address, size, hipHostMallocMapped));
    else if (kind == Kind::managed)
        HIP(hipMallocManaged(&address, size));
    else
        EXPECT(posix_memalign(&address, 4096, size) == 0);
    on_the_gpu = address;
    if (kind == Kind::registered) {
        HIP(hipHostRegister(address, size, hipHostRegisterMapped));
        HIP(hipHostGetDevicePointer(&on_the_gpu, address, 0));
    }
    return {kind, static_cast<uint8_t *>(address), static_cast<uint8_t *>(on_the_gpu)};
}

inline void release(const Buffer &buffer)
{
    if (buffer.kind == Kind::pinned)
        HIP(hipHostFree(buffer.address));
    else if (buffer.kind == Kind::registered)
        HIP(hipHostUnregister(buffer.address));
    else if (buffer.kind != Kind::pageable)
        HIP(hipFree(buffer.address));
}

// A pattern of bytes, with one number added to each of them.
struct Content {
    uint64_t pattern = 0; // 0 for zeros
    uint8_t addend = 0;
    std::set<unsigned> launches; // those that it went through

    uint64_t word(size_t index) const
    {
        uint64_t mixed = pattern * (2 * index + 1);
        return add_to_each_byte(mixed ^ mixed >> 29, addend);
    }
};

constexpr size_t stream_limit = 3; // for each thread

// For each stream, a number of pieces of work, counted from its first.
using Clock = std::array<unsigned, stream_limit>;

inline void advance(Clock &clock, const Clock &other)
{
    for (size_t stream = 0; stream < stream_limit; stream++)
        clock[stream] = std::max(clock[stream], other[stream]);
}

struct Slice {
    Buffer buffer;
    Place place;
    size_t size;
    Content content = {};
    Clock written = {}, used = {}; // by the GPU, last
    bool is_fresh = false;         // the CPU has written it since the last wait
    bool was_read_unseen = false;  // and a kernel has then read it through a kept pointer

    uint8_t *address() const
    {
        return buffer.address + place.offset;
    }
    uint8_t *on_the_gpu() const
    {
        return buffer.on_the_gpu + place.offset;
    }

    void store() const
    {
        for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
            const uint64_t word = content.word(offset / sizeof word);
            memcpy(address() + offset, &word, std::min(sizeof word, size - offset));
        }
    }

    void check() const
    {
        for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
            const uint64_t word = content.word(offset / sizeof word);
            if (memcmp(address() + offset, &word, std::min(sizeof word, size - offset)) == 0)
                continue;
            fprintf(stderr, "wrong at byte %zu of %zu at %p\n", offset, size, address());
            EXPECT(false);
        }
    }
};

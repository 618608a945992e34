// random_program SEED: a program with no race, made up from the seed. It checks its own results.
//
// Up to three actors run at once. Each has its own streams, and its own slices of buffers that all
// share. At the end it prints, as JSON:
//   read       the launches whose output the CPU read, at once or after more work
//   needed     those of them whose output also differs from what was there before
//   doubtful   whether bytes that the CPU wrote since the last wait were read and then overwritten
//              through a kept pointer, which no recording can see
#include "random_streams.h"

#include <mutex>
#include <shared_mutex>
#include <thread>

struct Tables {
    uint8_t **uploaded = nullptr; // of the buffers' addresses, by a copy
    uint8_t **kept = nullptr;     // the same, by kernels
};

enum class Action {
    fill,
    copy,
    add_directly,
    add_through_uploaded,
    add_through_kept
};

struct Work {
    Action action;
    Slice *from, *to;
    unsigned number;
};

struct Graph {
    hipGraphExec_t executable;
    std::vector<Work> nodes;
};

// HIP refuses some calls while any thread captures a stream.
static std::shared_mutex capture_lock;
using Alone = std::unique_lock<std::shared_mutex>;
using Shared = std::shared_lock<std::shared_mutex>;

class Actor
{
  public:
    std::deque<Slice> slices;
    std::set<unsigned> read, changed_output;
    bool is_doubtful = false;

    Actor(uint64_t seed, unsigned number, const Tables &tables, bool may_be_doubtful)
        : random(seed), streams(random, number == 0 && random.one_in(2)), tables(tables),
          next_number(1000 * number + 1), may_be_doubtful(may_be_doubtful)
    {
    }

    void initialise()
    {
        for (Slice &slice : slices)
            write(slice);
    }

    void take_step()
    {
        if (random.one_in(20))
            capture_graph();
        const size_t choice = random.below(20);
        const bool launches_graph = choice >= 9 && choice < 12 && !graphs.empty();
        // HIP 5.2 takes no lock while a graph sets a kernel's arguments, so threads mix theirs.
        const bool is_alone = HIP_VERSION_MAJOR == 5 && launches_graph;
        const auto alone = is_alone ? Alone(capture_lock) : Alone();
        const auto shared = is_alone ? Shared() : Shared(capture_lock);
        if (choice < 4)
            write(random.pick(slices));
        else if (choice < 8)
            check(random.pick(slices));
        else if (choice < 9)
            streams.wait_for_stream(streams.pick());
        else if (launches_graph)
            launch_graph(random.pick(graphs));
        else
            queue({invent_work()}, nullptr);
    }

    void conclude()
    {
        for (Slice &slice : slices) {
            if (random.one_in(2))
                check(slice);
        }
        streams.finish(streams.all_work());
    }

  private:
    Random random;
    Streams streams;
    const Tables &tables;
    unsigned next_number;
    bool may_be_doubtful;
    unsigned waits_noted = 0;
    std::vector<Graph> graphs;

    template <typename Condition> Slice &pick_slice(Condition holds)
    {
        for (;;) {
            Slice &slice = random.pick(slices);
            if (holds(slice))
                return slice;
        }
    }

    Slice &pageable_like(const Slice &model)
    {
        return pick_slice([&](const Slice &slice) {
            return slice.buffer.kind == Kind::pageable && slice.size == model.size;
        });
    }

    void note_waits()
    {
        if (waits_noted == streams.waits)
            return;
        waits_noted = streams.waits;
        for (Slice &slice : slices)
            slice.is_fresh = slice.was_read_unseen = false;
    }

    void write_on_cpu(Slice &slice)
    {
        streams.finish(slice.used);
        note_waits();
        slice.content = {random.next()};
        slice.store();
        slice.is_fresh = true;
    }

    void write(Slice &slice)
    {
        if (slice.buffer.kind != Kind::device)
            return write_on_cpu(slice);
        Slice &staging = pageable_like(slice);
        write_on_cpu(staging);
        streams.finish(slice.used);
        HIP(hipMemcpy(slice.address(), staging.address(), slice.size, hipMemcpyHostToDevice));
        slice.content = staging.content;
    }

    void check(Slice &slice)
    {
        streams.finish(slice.written);
        if (slice.buffer.kind == Kind::device) {
            Slice &staging = pageable_like(slice);
            HIP(hipMemcpy(staging.address(), slice.address(), slice.size, hipMemcpyDeviceToHost));
            staging.content = slice.content;
            return check(staging);
        }
        slice.check();
        read.insert(slice.content.launches.begin(), slice.content.launches.end());
    }

    Work invent_work()
    {
        Slice &to =
            pick_slice([](const Slice &slice) { return slice.buffer.kind != Kind::pageable; });
        Slice &other = pick_slice([&](const Slice &slice) {
            return slice.buffer.kind != Kind::pageable && slice.size == to.size;
        });
        Work work = {Action::add_directly, random.one_in(3) ? &to : &other, &to, next_number++};
        // HIP 5.2 writes past the end of a fill that is not aligned.
        if (to.size % 8 == 0 && random.one_in(5))
            work = {Action::fill, &to, &to, work.number};
        else if (work.from != work.to && random.one_in(3))
            work.action = Action::copy;
        else if (tables.kept && random.one_in(2))
            work.action = Action::add_through_kept;
        else if (tables.uploaded && random.one_in(2))
            work.action = Action::add_through_uploaded;
        return work;
    }

    void submit(const Work &work, hipStream_t stream) const
    {
        const Slice &from = *work.from, &to = *work.to;
        const unsigned groups = (item_count(to.size) + group_size - 1) / group_size;
        if (work.action == Action::fill)
            HIP(hipMemsetAsync(to.on_the_gpu(), addend_of(work.number), to.size, stream));
        else if (work.action == Action::copy)
            HIP(hipMemcpyAsync(to.address(), from.address(), to.size, hipMemcpyDefault, stream));
        else if (work.action == Action::add_directly)
            add_directly<<<groups, group_size, 0, stream>>>(from.on_the_gpu(), to.on_the_gpu(),
                                                            to.size, work.number);
        else
            add_through<<<groups, group_size, 0, stream>>>(
                work.action == Action::add_through_kept ? tables.kept : tables.uploaded, from.place,
                to.place, to.size, work.number);
    }

    // Works out what the work leaves behind.
    void predict(const Work &work, bool runs_once)
    {
        Content result = work.action == Action::fill ? Content{} : work.from->content;
        if (work.action != Action::copy)
            result.addend += addend_of(work.number);
        if (work.action >= Action::add_directly)
            result.launches.insert(work.number);
        if (runs_once && uint8_t(result.word(0)) != uint8_t(work.to->content.word(0)))
            changed_output.insert(work.number);
        work.to->content = result;
    }

    bool raises_doubt(const std::vector<Work> &works)
    {
        bool raises = false;
        note_waits();
        for (const Work &work : works) {
            if (work.action != Action::add_through_kept)
                continue;
            work.from->was_read_unseen |= work.from->is_fresh;
            raises |= work.to->was_read_unseen;
        }
        return raises;
    }

    // `graph` holds the works, unless it is null.
    void queue(const std::vector<Work> &works, hipGraphExec_t graph)
    {
        const size_t stream = streams.pick();
        for (const Work &work : works) {
            streams.order(stream, work.from->written);
            streams.order(stream, work.to->used);
        }
        if (!may_be_doubtful && raises_doubt(works))
            streams.wait_for_stream(streams.pick());
        is_doubtful |= raises_doubt(works);
        if (graph)
            HIP(hipGraphLaunch(graph, streams.handle(stream)));
        else
            submit(works[0], streams.handle(stream));
        const Clock done = streams.count_work(stream);
        for (const Work &work : works) {
            predict(work, !graph);
            work.to->written = done;
            advance(work.to->used, done);
            advance(work.from->used, done);
        }
    }

    void launch_graph(const Graph &graph)
    {
        queue(graph.nodes, graph.executable);
    }

    void capture_graph()
    {
        const Alone lock(capture_lock);
        Graph &graph = graphs.emplace_back();
        hipStream_t stream;
        hipGraph_t captured;
        HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
        HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
        for (size_t count = random.between(1, 4); count > 0; count--) {
            Work &work = graph.nodes.emplace_back(invent_work());
            // HIP 6.4 keeps a graph's fill value where later launches put their arguments.
            if (HIP_VERSION_MAJOR == 6 && work.action == Action::fill)
                work.action = Action::add_directly;
            submit(work, stream);
        }
        HIP(hipStreamEndCapture(stream, &captured));
        HIP(hipGraphInstantiate(&graph.executable, captured, nullptr, nullptr, 0));
    }
};

// Adds buffers whose slices all have `size` bytes, and deals the slices out.
static void add_buffers(Random &random, size_t size, std::vector<Buffer> &buffers,
                        std::deque<Actor> &actors)
{
    const bool is_large = size > (1 << 20);
    for (size_t left = is_large ? 3 : random.between(3, 6); left > 0; left--) {
        const Kind kind = left == 1 ? Kind::pageable : Kind(random.below(size_t(Kind::pageable)));
        const size_t count = actors.size() * (left == 1 ? 1 : random.between(1, is_large ? 2 : 4));
        const Buffer buffer = allocate(kind, count * size);
        for (size_t i = 0; i < count; i++) {
            const Place place = {unsigned(buffers.size()), unsigned(i * size)};
            actors[i % actors.size()].slices.push_back({buffer, place, size});
        }
        buffers.push_back(buffer);
    }
}

static Tables make_tables(Random &random, const std::vector<Buffer> &buffers)
{
    std::vector<uint8_t *> addresses;
    for (const Buffer &buffer : buffers)
        addresses.push_back(buffer.kind == Kind::pageable ? nullptr : buffer.on_the_gpu);
    Tables tables;
    if (random.one_in(3))
        tables.uploaded = upload(addresses);
    if (random.one_in(2)) {
        tables.kept = device_array<uint8_t *>(addresses.size());
        for (size_t i = 0; i < addresses.size(); i++)
            keep<<<1, 1>>>(tables.kept + i, addresses[i]);
        HIP(hipDeviceSynchronize());
    }
    return tables;
}

// Each call gives the actors new threads, so one thread may wait for what another has queued.
static void take_steps(std::deque<Actor> &actors, size_t count)
{
    std::vector<std::thread> threads;
    for (Actor &actor : actors) {
        threads.emplace_back([&actor, count] {
            for (size_t step = 0; step < count; step++)
                actor.take_step();
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

static void print_outcome(const std::deque<Actor> &actors)
{
    std::string read, needed;
    bool is_doubtful = false;
    for (const Actor &actor : actors) {
        is_doubtful |= actor.is_doubtful;
        for (const unsigned launch : actor.read) {
            read += (read.empty() ? "" : ", ") + std::to_string(launch);
            if (actor.changed_output.count(launch))
                needed += (needed.empty() ? "" : ", ") + std::to_string(launch);
        }
    }
    printf("{\"read\": [%s], \"needed\": [%s], \"doubtful\": %s}\n", read.c_str(), needed.c_str(),
           is_doubtful ? "true" : "false");
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    Random random(strtoull(argv[1], nullptr, 10));
    const bool is_large = random.one_in(40), may_be_doubtful = random.one_in(8);
    Tables tables;
    std::deque<Actor> actors;
    std::vector<Buffer> buffers;

    const unsigned actor_count = is_large || !random.one_in(3) ? 1 : random.between(2, 3);
    for (unsigned number = 0; number < actor_count; number++)
        actors.emplace_back(random.next(), number, tables, may_be_doubtful);
    if (is_large)
        add_buffers(random, random.between(2, 20) << 20, buffers, actors);
    for (size_t left = is_large ? 0 : random.between(1, 2); left > 0; left--) {
        const size_t size = random.between(1, size_t{2} << random.below(19));
        add_buffers(random, size > (1 << 14) ? size / 8 * 8 : size, buffers, actors);
    }
    tables = make_tables(random, buffers);
    for (Actor &actor : actors)
        actor.initialise();
    for (size_t left = is_large ? 1 : random.between(1, 3); left > 0; left--)
        take_steps(actors, random.between(8, is_large ? 16 : 32));
    for (Actor &actor : actors)
        actor.conclude();
    for (const Buffer &buffer : buffers) {
        if (random.one_in(2))
            release(buffer);
    }
    print_outcome(actors);
}

// The streams of one thread of random_program.hip. It orders work in a way chosen at random, and
// only as far as it is asked to, so that other work stays in flight.
#pragma once
#include "random_memory.h"

#include <unistd.h>

class Streams
{
  public:
    unsigned waits = 0;

    Streams(Random &random, bool may_use_null) : random(random)
    {
        handles.resize(random.between(1, stream_limit));
        for (hipStream_t &handle : handles) {
            if (!may_use_null || &handle != handles.data())
                HIP(hipStreamCreateWithFlags(&handle, random.one_in(2) ? hipStreamNonBlocking : 0));
        }
    }

    size_t pick()
    {
        return random.below(handles.size());
    }
    hipStream_t handle(size_t stream) const
    {
        return handles[stream];
    }
    Clock all_work() const
    {
        Clock all = {};
        for (const Clock &clock : clocks)
            advance(all, clock);
        return all;
    }

    // Counts a piece of work that was just queued, and returns what waits for it.
    Clock count_work(size_t stream)
    {
        Clock work = {};
        work[stream] = ++clocks[stream][stream];
        if (random.one_in(2))
            record_event(stream);
        return work;
    }

    // Puts the stream's later work behind `needed`.
    void order(size_t stream, const Clock &needed)
    {
        for (size_t other = 0; other < handles.size(); other++) {
            if (needed[other] <= std::max(clocks[stream][other], finished[other]))
                continue;
            if (random.one_in(4)) {
                wait_for(other, needed[other]);
                continue;
            }
            const Event &event = event_after(other, needed[other]);
            HIP(hipStreamWaitEvent(handles[stream], event.handle, 0));
            advance(clocks[stream], event.clock);
        }
    }

    void finish(const Clock &needed)
    {
        for (size_t stream = 0; stream < handles.size(); stream++) {
            if (needed[stream] > finished[stream])
                wait_for(stream, needed[stream]);
        }
    }

    void wait_for_stream(size_t stream)
    {
        wait_for(stream, clocks[stream][stream]);
    }

  private:
    struct Event {
        hipEvent_t handle;
        size_t stream;
        Clock clock;
    };

    Random &random;
    std::vector<hipStream_t> handles;
    std::array<Clock, stream_limit> clocks = {}; // what each stream's next work will follow
    Clock finished = {};                         // as far as the CPU knows
    std::deque<Event> events;

    // Old events are recorded again, as programs do.
    const Event &record_event(size_t stream)
    {
        Event event = {nullptr, stream, clocks[stream]};
        if (events.size() < 6) {
            HIP(hipEventCreateWithFlags(&event.handle,
                                        random.one_in(2) ? hipEventDisableTiming : 0));
        } else {
            event.handle = events.front().handle;
            events.pop_front();
        }
        HIP(hipEventRecord(event.handle, handles[stream]));
        return events.emplace_back(event);
    }

    const Event &event_after(size_t stream, unsigned work)
    {
        for (const Event &event : events) {
            if (event.stream == stream && event.clock[stream] >= work)
                return event;
        }
        return record_event(stream);
    }

    template <typename Handle> static void poll(hipError_t (*query)(Handle), Handle handle)
    {
        hipError_t status;
        while ((status = query(handle)) == hipErrorNotReady)
            usleep(500);
        HIP(status);
    }

    void wait_for(size_t stream, unsigned work)
    {
        const bool polls = random.one_in(4);
        waits++;
        if (random.one_in(8)) {
            HIP(hipDeviceSynchronize());
            finished = all_work();
        } else if (random.one_in(2)) {
            if (polls)
                poll(hipStreamQuery, handles[stream]);
            else
                HIP(hipStreamSynchronize(handles[stream]));
            advance(finished, clocks[stream]);
        } else {
            const Event &event = event_after(stream, work);
            if (polls)
                poll(hipEventQuery, event.handle);
            else
                HIP(hipEventSynchronize(event.handle));
            advance(finished, event.clock);
        }
    }
};

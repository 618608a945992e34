// Tells another thread when the main one is inside a wait.
#pragma once
#include "case.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <string>

class Watched
{
  public:
    Watched()
    {
        EXPECT(pthread_getcpuclockid(pthread_self(), &clock) == 0);
    }

    void begin_wait()
    {
        start = seconds_run();
    }

    // A runtime either sleeps in a wait or spins there. The way to it takes microseconds.
    void await_inside() const
    {
        while (start < 0 || (!is_asleep() && seconds_run() - start < 0.1))
            usleep(1000);
    }

  private:
    clockid_t clock = 0;
    std::atomic<double> start{-1};

    double seconds_run() const
    {
        timespec time = {};
        clock_gettime(clock, &time);
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
    }

    // The state of a process is that of its main thread, and follows its name.
    static bool is_asleep()
    {
        std::string line;
        std::getline(std::ifstream("/proc/self/stat"), line);
        return line[line.rfind(')') + 2] == 'S';
    }
};

// Memory and events that two processes share.
#include "matrix/workloads/support/workload.h"

#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

struct Tokens {
    hipIpcMemHandle_t memory;
    hipIpcEventHandle_t event;
};

static void borrow(int channel)
{
    Tokens tokens{};
    hipEvent_t event = nullptr;
    void *memory = nullptr;

    if (!EXPECT(read(channel, &tokens, sizeof(tokens)) == sizeof(tokens)))
        return;
    HIP(hipIpcOpenEventHandle(&event, tokens.event));
    HIP(hipEventSynchronize(event));
    HIP(hipIpcOpenMemHandle(&memory, tokens.memory, hipIpcMemLazyEnablePeerAccess));
    launch_add(static_cast<int *>(memory), 5, nullptr);
    EXPECT(download(memory) == Addition::before + 5);
    HIP(hipIpcCloseMemHandle(memory));
}

static void lend(int channel, pid_t borrower)
{
    Addition addition(5);
    Tokens tokens{};
    hipEvent_t event = nullptr;
    int status = -1;

    HIP(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    HIP(hipIpcGetEventHandle(&tokens.event, event));
    HIP(hipEventRecord(event, nullptr));
    HIP(hipIpcGetMemHandle(&tokens.memory, addition.data));
    HIP(hipDeviceSynchronize());
    EXPECT(write(channel, &tokens, sizeof(tokens)) == sizeof(tokens));
    EXPECT(waitpid(borrower, &status, 0) == borrower && status == 0);
    EXPECT(addition.done());
    HIP(hipEventDestroy(event));
}

// HIP does not survive a fork, so the borrower is this command again, with the channel's number.
static pid_t start_borrower(int channel)
{
    std::ifstream command("/proc/self/cmdline");
    std::vector<std::string> words;
    std::vector<char *> arguments;
    pid_t borrower = -1;

    for (std::string word; std::getline(command, word, '\0');)
        words.push_back(word);
    words.push_back(std::to_string(channel));
    for (std::string &word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    EXPECT(posix_spawn(&borrower, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0);
    return borrower;
}

void run(const char *argument)
{
    int channel[2];

    if (argument) {
        borrow(std::stoi(argument));
    } else if (EXPECT(pipe(channel) == 0)) {
        fcntl(channel[1], F_SETFD, FD_CLOEXEC);
        lend(channel[1], start_borrower(channel[0]));
    }
}

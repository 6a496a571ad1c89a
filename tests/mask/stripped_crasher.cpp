// usage: stripped-crasher {read|write} {symbols|bare|numbered|list}
// Crashes in one of two functions, and prints its stack as crash handlers commonly do.
#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <string_view>

namespace {

std::string_view layout;
int* volatile nowhere = nullptr;

void print_stack(int /*signal*/) {
    std::array<void*, 32> frames{};
    const int count = backtrace(frames.data(), static_cast<int>(frames.size()));
    dprintf(STDOUT_FILENO, "process %d crashed, backtrace:", getpid());
    if (layout == "symbols") {
        dprintf(STDOUT_FILENO, "\n");
        backtrace_symbols_fd(frames.data(), count, STDOUT_FILENO);
        _exit(0);
    }
    for (int i = 0; i < count; ++i) {
        void* const frame = frames[static_cast<std::size_t>(i)];
        if (layout == "numbered") {
            dprintf(STDOUT_FILENO, "\n#%-2d %p", i, frame);
        } else {
            dprintf(STDOUT_FILENO, layout == "list" ? " %p" : "\n  %p", frame);
        }
    }
    _exit(0);
}

[[gnu::noinline]] int crash_reading() { return *nowhere; }
[[gnu::noinline]] int crash_writing() { return *nowhere = 1; }

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    layout = argv[2];
    std::signal(SIGSEGV, print_stack);
    return std::string_view{argv[1]} == "read" ? crash_reading() : crash_writing();
}

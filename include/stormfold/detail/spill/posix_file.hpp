#pragma once

#include <stormfold/version.hpp>

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// A descriptor that a forked child closes at once. An `flock` lasts for as long as any process has its descriptor, so
/// a child that outlived its parent would keep a restart from opening the spill.
class UninheritedDescriptor {
public:
    UninheritedDescriptor() = default;
    UninheritedDescriptor(const UninheritedDescriptor&) = delete;
    UninheritedDescriptor& operator=(const UninheritedDescriptor&) = delete;
    ~UninheritedDescriptor() {
        if (getpid() != owner_) return;
        if (listed_ != nullptr) *listed_ = 0;
        flock(descriptor_, LOCK_UN);  // For a child that is yet to run.
        close(descriptor_);
    }

    void adopt(int descriptor) noexcept {
        // Each holds 1 more than a descriptor, or 0.
        static std::array<std::atomic<int>, 256> all{};
        [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
            for (std::atomic<int>& entry : all) {
                if (const int held = entry.exchange(0)) close(held - 1);
            }
        });
        descriptor_ = descriptor;
        owner_ = getpid();
        for (std::atomic<int>& entry : all) {
            if (int vacant = 0; listed_ == nullptr && entry.compare_exchange_strong(vacant, descriptor + 1))
                listed_ = &entry;
        }
    }

private:
    int descriptor_ = -1;
    pid_t owner_ = 0;
    std::atomic<int>* listed_ = nullptr;
};

/// A file that one writer maps. Each member that gives a string gives what went wrong, or nothing.
class File {
public:
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        if (data_ != nullptr) munmap(data_, size_);
        if (descriptor_ >= 0) close(descriptor_);
    }

    /// Creates it if need be, and keeps other writers out. An existing file is not changed.
    [[nodiscard]] std::string open(const std::filesystem::path& path) {
        descriptor_ = open_descriptor(path, O_CREAT);
        struct stat status{};
        if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) return describe(errno);
        if (status.st_uid != geteuid()) return "it belongs to another user, who could read the records";
        // The lock has a descriptor of its own, since a child inherits the other one with the mapping.
        const int lock = open_descriptor(path, 0);
        if (lock < 0) return describe(errno);
        lock_.adopt(lock);
        if (flock(lock, LOCK_EX | LOCK_NB) == 0) return {};
        return errno == EWOULDBLOCK ? "another process is writing it, or this one has it open already"
                                    : describe(errno);
    }

    /// Makes it private, starts it with `header` if that is not empty, gives it blocks for `size` bytes and maps them.
    /// A store into a page that has no block would raise SIGBUS on a full disk.
    [[nodiscard]] std::string map(std::size_t size, std::string_view header) {
        // The system would answer with SIGXFSZ.
        if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
            return "it would be larger than this process may write (ulimit -f)";
        if (fchmod(descriptor_, S_IRUSR | S_IWUSR) != 0) return "it cannot be made private: " + describe(errno);
        if (!header.empty() && pwrite(descriptor_, header.data(), header.size(), 0) < 0) return describe(errno);
        if (const int error = allocate(static_cast<off_t>(size))) return describe(error);
        void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
        if (data == MAP_FAILED) return describe(errno);
        data_ = static_cast<char*>(data);
        size_ = size;
        load_pages();
        return {};
    }

    [[nodiscard]] char* data() const noexcept { return data_; }

private:
    static std::string describe(int error) { return std::generic_category().message(error); }

    /// Never a standard one: if the process has closed that, what it prints would overwrite the spill.
    static int open_descriptor(const std::filesystem::path& path, int flags) noexcept {
        const int opened = ::open(path.c_str(), flags | O_RDWR | O_CLOEXEC | O_NOCTTY, S_IRUSR | S_IWUSR);
        if (opened < 0 || opened > STDERR_FILENO) return opened;
        const int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(opened);
        return moved;
    }

    /// So that a hit does not wait for the disk. For a very large file that would make opening too slow.
    ///
    /// Linux would cache a file that it reads ahead in blocks of up to 2 MiB. A store into one of those costs twice as
    /// much, and has the whole block written to the disk.
    void load_pages() const noexcept {
        constexpr std::size_t step = std::size_t{64} << 10U;
        if (size_ > std::size_t{256} << 20U) return;
        madvise(data_, size_, MADV_RANDOM);
        for (std::size_t at = 0; at < size_; at += step)
            madvise(data_ + at, (std::min)(step, size_ - at), MADV_WILLNEED);
        const volatile char* const bytes = data_;
        for (std::size_t at = 0; at < size_; at += 4096) [[maybe_unused]]
            const char byte = bytes[at];
    }

    /// Gives an `errno`, or 0.
    [[nodiscard]] int allocate(off_t size) const {
#ifndef __APPLE__
        int error = EINTR;
        while (error == EINTR) error = posix_fallocate(descriptor_, 0, size);
        if (error != EOPNOTSUPP && error != EINVAL) return error;
#endif
        const std::string zeros(std::size_t{1} << 20U, '\0');
        for (off_t end = lseek(descriptor_, 0, SEEK_END); end < size;) {
            const auto wanted = static_cast<std::size_t>((std::min)(size - end, static_cast<off_t>(zeros.size())));
            const ssize_t written = pwrite(descriptor_, zeros.data(), wanted, end);
            if (written < 0 && errno != EINTR) return errno;
            end += std::max<ssize_t>(written, 0);
        }
        return 0;
    }

    UninheritedDescriptor lock_;
    int descriptor_ = -1;
    char* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill

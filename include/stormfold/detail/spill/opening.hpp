#pragma once

#include <stormfold/detail/spill/format.hpp>

#ifdef _WIN32
#include <stormfold/detail/spill/windows_file.hpp>
#else
#include <stormfold/detail/spill/posix_file.hpp>
#endif

#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

inline constexpr std::uint64_t default_file_size = std::uint64_t{64} << 20U;

/// "FILE: cause", in UTF-8.
inline std::string about(const std::filesystem::path& path, const std::string& cause) {
    const std::u8string name = path.u8string();
    return std::string(name.begin(), name.end()) + ": " + cause;
}

/// Opening a pipe or a device could block, or change it.
inline bool is_special(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    return exists(status) && !is_regular_file(status);
}

inline constexpr const char* special_problem = "it is not a regular file";

/// Fewer bytes if the file ends first.
inline std::string read_at(std::istream& file, std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    file.clear();
    file.seekg(static_cast<std::streamoff>(offset));
    file.read(bytes.data(), static_cast<std::streamsize>(size));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
}

/// Gives what went wrong, or nothing. It is unbuffered, since a writer may be changing it.
inline std::string open_to_read(const std::filesystem::path& path, std::ifstream& file) {
    if (is_special(path)) return special_problem;
    file.rdbuf()->pubsetbuf(nullptr, 0);
    file.open(path, std::ios::binary);
    return file ? "" : std::generic_category().message(errno);
}

/// A spill that is mapped for writing.
struct Mapped {
    std::unique_ptr<File> file = std::make_unique<File>();
    Geometry geometry{};
    bool is_new = false;

    /// Gives what went wrong, and then leaves the file as it was; or nothing.
    [[nodiscard]] std::string open(const std::filesystem::path& path, std::optional<std::uint64_t> size) {
        if constexpr (std::endian::native != std::endian::little) return "only a little-endian CPU can write a spill";
        if (size && (*size < min_file_size || *size > max_file_size))
            return "a spill's size must be from 64 KiB to 16 GiB";
        if (is_special(path)) return special_problem;
        std::error_code ignored;
        const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
        std::string problem = file->open(path);
        if (problem.empty()) problem = choose_geometry(path, size);
        if (problem.empty()) problem = map(path);
        if (problem.empty() || !is_new) return problem;
        file.reset();
        std::filesystem::resize_file(path, 0, ignored);
        if (!existed) std::filesystem::remove(path, ignored);
        return problem;
    }

private:
    /// An empty file, as `mktemp` makes, counts as none.
    std::string choose_geometry(const std::filesystem::path& path, std::optional<std::uint64_t> size) {
        std::ifstream in;
        if (std::string problem = open_to_read(path, in); !problem.empty()) return problem;
        const std::string header = read_at(in, 0, Geometry::header_size);
        if (in.bad()) return "it cannot be read";
        is_new = header.empty();
        geometry = Geometry::of(size.value_or(default_file_size));
        if (is_new) return {};
        if (std::string problem = geometry.parse(header); !problem.empty()) return problem;
        if (size.value_or(geometry.file_size) == geometry.file_size) return {};
        return "it is a spill of " + std::to_string(geometry.file_size) + " bytes, not " + std::to_string(*size) +
               "; to change the size, move the file away";
    }

    [[nodiscard]] std::string map(const std::filesystem::path& path) const {
        if (geometry.file_size > PTRDIFF_MAX) return "it is too large for a process of 32 bits";
        // An attempt to allocate too much would fill the disk for a moment.
        std::error_code unknown;
        const std::uintmax_t available = std::filesystem::space(path, unknown).available;
        if (is_new && !unknown && available < geometry.file_size)
            return "there is no space for " + std::to_string(geometry.file_size) + " bytes: the disk has " +
                   std::to_string(available) + " free";
        return file->map(static_cast<std::size_t>(geometry.file_size), is_new ? geometry.header() : "");
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill

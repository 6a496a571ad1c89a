#pragma once

// One frame of a stack, and whose code it is.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/names.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/detail/words/table.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes {

/// Whose code a frame is, from the least telling to the most.
enum class Origin : std::uint8_t {
    noise,     ///< Reflection, proxies, logging: it comes and goes between two traces of one fault.
    boundary,  ///< A throw, an abort or a signal: the frames above it only handle the fault.
    runtime,
    library,
    presumed,  ///< The application's, unless it is a library that we do not know.
    application,
};

/// A frame, read. Only the function is a must.
struct Call {
    std::string function{};  ///< With its class or package. Empty for a frame that says nothing.
    Origin origin = Origin::application;
    std::string owner{};  ///< The organisation or package that it comes from.
    Text file{};
    Text line{};                 ///< With the column, where there is one.
    Text module{};               ///< The binary, shared object or package.
    Text address{};              ///< Hex digits.
    std::uint64_t instance = 0;  ///< A hash of its template arguments, which `function` leaves out.
    /// If this is the application's innermost frame, how many of its frames it takes to tell two faults apart.
    std::size_t frames_needed = 1;
    bool stripped = false;    ///< It has no symbol, and `function` stands for a place in a binary.
    bool foreign = false;     ///< It has a shape that we do not know, and `function` is all of it.
    bool built_in = false;    ///< It is the runtime's own, although it shows its caller's file.
    bool reserved = false;    ///< No application or library may take its name: `java.util.List.of`.
    bool outermost = false;   ///< It starts the process, so any later frame is the unwinder's mistake.
    bool trampoline = false;  ///< It may be the code through which a signal handler returns.

    /// Reads `path:line` or `path:line:column`. Line 0 stands for an unknown one.
    [[STORMFOLD_NOINLINE]] void locate(Text place) noexcept {
        std::size_t end = place.size();
        while (is_digit(at(place, end - 1)) || at(place, end - 1) == ':') --end;
        while (end < place.size() && place[end] != ':') ++end;
        file = take(place, end);
        line = drop(place, end + 1);
        if (line == "0") line = {};
    }

    /// Where functions have no package, their file stands in for one: `add` in `/src/cart.py` is `cart.add`.
    [[STORMFOLD_NOINLINE]] void name_in_file(Text name) {
        Text stem = before_last(after_last(after_last(file, "/"), "\\"), ".");
        if (is(stem, "index") || is(stem, "__init__")) stem = after_last(before_last(file, "/"), "/");
        append(function, stem, ".");
        append(function, name);
    }

    /// Names a frame with no symbol. Address randomisation leaves its `offset` into the module alone, if that is
    /// given, and the last three digits of its address.
    [[STORMFOLD_NOINLINE]] void name_by_offset(Text offset) {
        if (offset.empty()) offset = take_last(address, 3);
        if (is(address, "0")) return;
        if (offset.empty()) offset = line;
        stripped = true;
        append(function, after_last(module, "/"), "+0x");
        append(function, offset);
    }

    /// By its module, or else by whether its address lies where Linux maps shared objects on x86-64 or AArch64.
    [[nodiscard, STORMFOLD_NOINLINE]] bool is_in_shared_object() const noexcept {
        if (!module.empty()) return has(module, ".so");
        const Text digits = drop(address, address.find_first_not_of('0'));
        return digits.size() == 12 && is_one_of(digits[0], "7fF");
    }
};

/// The functions and packages that a runtime knows, separated by spaces. Case does not matter.
struct NameLists {
    Text noise{};
    Text boundaries{};
    Text runtime{};
    Text libraries{};
};

/// A name's roles are a bit for each `Origin` that lists it.
struct NameTable : words::WordTable {
    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] explicit NameTable(const NameLists& lists) noexcept {
        words::Roles role = 1;
        for (Text names : {lists.noise, lists.boundaries, lists.runtime, lists.libraries}) {
            while (!names.empty()) add(split(names, ' '), role);
            role <<= 1U;
        }
    }
};

/// `presumed` for a name that is not listed. The table is built on first use, and never destroyed.
template <const NameLists& Lists>
[[STORMFOLD_NOINLINE]] Origin look_up(Text name) noexcept {
    static const NameTable table{Lists};
    return static_cast<Origin>(std::countr_zero(table.roles(name) | 1U << 4U));
}

/// By a function's first one, two or three segments: `java.lang.reflect` is noise although `java` is the runtime.
template <const NameLists& Lists>
Origin look_up_package(Text function) noexcept {
    Origin least = Origin::presumed;
    for (std::size_t count = 1; count <= 3; ++count) {
        const Origin origin = look_up<Lists>(first_segments(function, count));
        if (origin != Origin::boundary && origin < least) least = origin;
    }
    return least;
}

/// A package manager installs under a boundary, in any runtime's paths. The libraries are Python's, which count
/// wherever they are.
inline constexpr NameLists folders{
    .boundaries =
        "node_modules .yarn site-packages dist-packages vendor gems vendor_ruby .cargo third_party third-party _deps "
        ".conan .conan2 vcpkg_installed",
    .libraries =
        "urllib3 requests httpx httpcore aiohttp botocore boto3 sqlalchemy psycopg psycopg2 pymysql pymongo "
        "django flask werkzeug starlette fastapi pydantic celery kombu jinja2 numpy pandas",
};

/// The folder of the library that a file belongs to; empty if `folders` shows none.
[[STORMFOLD_NOINLINE]] inline Text installed_package(Text path) noexcept {
    Text package;
    for (std::size_t start = 0, end = 0; end < path.size(); ++end) {
        if (path[end] != '/' && path[end] != '\\') continue;
        const Origin folder = look_up<folders>(drop(take(path, end), start));
        if (folder == Origin::boundary) package = drop(path, end + 1);
        if (folder == Origin::library && package.empty() && path.ends_with(".py")) package = drop(path, start);
        start = end + 1;
    }
    return before(package, "/");
}

/// For runtimes whose frames are known by their files. `standard` says that the file is in the standard library.
[[STORMFOLD_NOINLINE]] inline void attribute_by_file(Call& call, bool standard) {
    const bool has_no_source = starts(call.file, "<") && !starts_any(call.file, "<string>|<stdin>");
    call.owner = installed_package(call.file);
    if (standard || has_no_source) call.origin = Origin::runtime;
    if (!call.owner.empty()) call.origin = Origin::library;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes

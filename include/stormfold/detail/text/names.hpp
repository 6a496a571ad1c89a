#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <cstddef>

// The parts of a qualified name, in any language.
namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr ByteSet is_type_character{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$\\+"};

/// The qualified name at the start of `text`.
[[STORMFOLD_NOINLINE]] inline Text leading_name(Text text) noexcept {
    std::size_t size = 0;
    while (is_type_character(at(text, size)) || (at(text, size) == ':' && at(text, size + 1) == ':')) {
        size += text[size] == ':' ? 2U : 1U;
    }
    return take(text, size);
}

/// The first `count` segments of a qualified name.
[[STORMFOLD_NOINLINE]] inline Text first_segments(Text name, std::size_t count) noexcept {
    std::size_t end = 0;
    for (; end < name.size(); ++end) {
        if (name[end] != '.' && name[end] != ':') continue;
        if (--count == 0) break;
        if (name[end] == ':') ++end;
    }
    return take(name, end);
}

/// Takes the first word off an identifier in snake case or camel case.
[[STORMFOLD_NOINLINE]] inline Text take_word(Text& identifier) noexcept {
    while (!identifier.empty() && !is_letter(identifier[0])) identifier.remove_prefix(1);
    std::size_t size = 1;
    const bool capitals = is_upper(at(identifier, 1));
    while (capitals ? is_upper(at(identifier, size)) : is_lower(at(identifier, size))) ++size;
    const Text word = take(identifier, size);
    identifier = drop(identifier, size);
    return word;
}

/// Takes the last segment off a qualified name, in any language.
[[STORMFOLD_NOINLINE]] inline Text take_last_segment(Text& name) noexcept {
    const auto separates = [](char c) { return c == '.' || c == ':' || c == '\\' || c == '/'; };
    std::size_t start = name.size();
    while (start > 0 && !separates(name[start - 1]) && (name[start - 1] != '>' || at(name, start - 2) != '-')) --start;
    const Text segment = drop(name, start);
    name = take(name, start);
    while (separates(last(name))) name.remove_suffix(1);
    if (name.ends_with("->")) name.remove_suffix(2);
    return segment;
}

/// The last two segments of a qualified name.
[[STORMFOLD_NOINLINE]] inline Text short_name(Text name) noexcept {
    Text scope = name;
    take_last_segment(scope);
    return drop(name, static_cast<std::size_t>(take_last_segment(scope).data() - name.data()));
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail

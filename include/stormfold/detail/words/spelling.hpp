#pragma once

// Words that are known by how they are spelled, because no list could hold them all or no spaces set them apart.

#include <stormfold/detail/text/scan.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::words {

/// Whether a byte starts a character of three or four bytes in UTF-8, as those of Chinese are.
constexpr bool starts_wide(char byte) noexcept { return static_cast<unsigned char>(byte) >= 0xe0; }

inline constexpr ByteSet is_quote{"\"'`"};

inline bool has_lower(Text word) noexcept { return std::any_of(word.begin(), word.end(), is_lower); }

/// Whether a word follows a convention for naming errors: `ENOENT`, `SIGSEGV`, `NOT_READY`.
inline bool is_error_constant(Text word) noexcept {
    return !has_lower(word) && (starts_any(word, "E|SIG") || has(word, "_"));
}

/// Whether a word ends as `refused` and `EVICTED` do. A name seldom does, but for short ones such as `jared`.
inline bool is_participle(Text word) noexcept {
    return word.size() >= 6 && to_lower(word.back()) == 'd' && to_lower(word[word.size() - 2]) == 'e';
}

/// Whether a word ends as participles and abstract nouns do, which names seldom do: `evicted`, `migration`.
inline bool has_grammatical_suffix(Text word) noexcept {
    if (word.size() < 6) return false;  // `fred`, `ming`
    // One load and no calls: this is asked of nearly every word of every new line.
    const auto end = load_little_endian<std::uint32_t>(word.data() + word.size() - 4);
    const auto ends_in = [end](const char* four, unsigned size) {
        return (end ^ load_little_endian<std::uint32_t>(four)) >> (8 * (4 - size)) == 0;
    };
    return ends_in("..ed", 2) || ends_in(".ing", 3) || ends_in(".ion", 3) || ends_in("ment", 4) || ends_in("able", 4) ||
           ends_in("ible", 4) || ends_in("less", 4);
}

/// Whether a run of Chinese says what happened.
inline bool has_chinese_outcome(Text text) noexcept {
    return has(text,
               "\xe5\xa4\xb1|"              // 失 fail
               "\xe6\x88\x90\xe5\x8a\x9f|"  // 成功 succeed
               "\xe9\x94\x99|"              // 错 wrong
               "\xe9\x8c\xaf|"              // 錯 wrong
               "\xe8\xb6\x85\xe6\x97\xb6|"  // 超时 time out
               "\xe6\x8b\x92|"              // 拒 refuse
               "\xe5\xbc\x82|"              // 异 abnormal
               "\xe7\x95\xb0|"              // 異 abnormal
               "\xe4\xb8\x8d|"              // 不 not
               "\xe6\x9c\xaa|"              // 未 not yet
               "\xe6\x97\xa0|"              // 无 without
               "\xe7\x84\xa1|"              // 無 without
               "\xe5\xb7\xb2|"              // 已 already
               "\xe5\xbc\x80\xe5\xa7\x8b|"  // 开始 start
               "\xe5\xae\x8c\xe6\x88\x90|"  // 完成 finish
               "\xe5\x81\x9c");             // 停 stop
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::words

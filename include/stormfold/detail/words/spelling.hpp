#pragma once

// Words that are known by how they are spelled, because no list could hold them all or no spaces set them apart.

#include <stormfold/detail/text/scan.hpp>
#include <stormfold/detail/text/short_text.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::words {

/// If a text starts with a wide character, as Chinese does, the bytes that such a one takes: 3, or 6 for `\u5931`.
inline std::size_t wide_size(Text text) noexcept {
    if (text.starts_with("\\u")) return escaped_unit(text) >= 0x800 && escaped_unit(text) <= 0xffff ? 6 : 0;
    return static_cast<unsigned char>(at(text, 0)) >= 0xe0 ? 3 : 0;
}

inline constexpr ByteSet is_quote{"\"'`"};

inline bool has_lower(Text word) noexcept { return has_any<is_lower>(word); }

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
    return word.size() >= 6 && ends_any(word, "ed|ing|ion|ment|able|ible|less");  // Not `fred` or `ming`.
}

/// Whether a run of Chinese, Japanese or Korean ends in a word for user, account or customer.
inline bool is_wide_owner(Text text) noexcept {
    return wide_size(text) != 0 &&
           ends_any(unescaped(text).view(), "用户|用戶|用户名|账号|客户|ユーザー|顧客|사용자|고객");
}

/// Whether a text is up to three characters that start with a common surname. Those that start common words, as `余`
/// does in `余额`, are left out.
inline bool is_chinese_name(Text text) noexcept {
    constexpr Text surnames =
        "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐韩冯邓曹彭曾肖田董袁潘蒋蔡杜叶苏魏吕丁"
        "沈姚";
    const auto characters = unescaped(text);
    return text.size() <= 3 * wide_size(text) && surnames.find(take(characters.view(), 3)) != npos;
}

/// Whether a run of Chinese says what happened: fail, succeed, wrong, time out, refuse, abnormal, not, not yet,
/// without, already, start, finish or stop.
inline bool has_chinese_outcome(Text text) noexcept {
    return has(unescaped(text).view(), "失|成功|错|錯|超时|拒|异|異|不|未|无|無|已|开始|完成|停");
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::words

#pragma once

// What a field of values is taken for before there is any evidence, from its first value and the words around it.

#include <stormfold/detail/fields/neighbours.hpp>
#include <stormfold/detail/mask/codes.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/cursor.hpp>
#include <stormfold/detail/text/measure.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// The later a role stands here, the sooner a new value passes.
enum class Role : std::uint8_t {
    pointer,   ///< Left out of summaries.
    quantity,  ///< A measurement such as `900ms`. Summaries give its range.
    id,        ///< Taken to have many values from the start.
    number,    ///< A new value passes if the field has been steady, until it has had five.
    words,     ///< The same up to sixteen, since twelve failed backends may each be a fault.
    suspect,   ///< Likely names the fault, as the peer of a failed call does. Its first four values pass at once.
    code,      ///< Does name the fault, so all sixteen pass at once.
};

inline bool is_about_connection(Text message) noexcept {
    return has(message, "onnect|refused|dial |连接|連接|接続|연결");
}

/// The ports that a system hands to clients start at 32768.
inline bool is_server_port(Text port) noexcept {
    return port.size() >= 2 && skip<is_digit>(port) == port.size() &&
           (port.size() < 5 || (port.size() == 5 && port < "32768"));
}

/// Whether a value has a run of digits or hex digits that is too long for a code, a port or a line number.
inline bool has_long_id(Text value) noexcept {
    for (std::size_t begin = 0, end = 0; begin < value.size(); begin = end + 1) {
        end = skip<is_hex>(value, begin);
        if (end - begin >= 6 && skip<is_letter>(value, begin) < end) return true;
    }
    return false;
}

class ValuePrior : Neighbours {
public:
    /// For a masked value in the chunk.
    [[STORMFOLD_NOINLINE]] static Role of(const Tokens& record, std::size_t chunk, Text value) noexcept {
        if (record.ends_with_site && chunk + 1 == record.chunks.size()) return Role::suspect;
        return ValuePrior{record, chunk}.judge(value);
    }

    /// For a word that other records replace.
    [[STORMFOLD_NOINLINE]] static Role of_word(const Tokens& record, std::size_t chunk) noexcept {
        const ValuePrior prior{record, chunk};
        return prior.is_peer(prior.text) || prior.is_missing_key() ? Role::suspect : Role::words;
    }

private:
    using Neighbours::Neighbours;

    static bool is_ip_address(Text value) noexcept {
        return has_form(drop(value, value.find_first_not_of('/')), "%.%.%.%");
    }

    [[nodiscard]] Role judge(Text value) const noexcept {
        if (value.starts_with("0x") && has_long_id(value)) return Role::pointer;
        const bool is_whole = value.find_first_not_of("-0123456789") == npos;
        const bool has_unit =
            last(value) == '%' || (next_gap.empty() && starts_any(unescaped(next).view(), "毫秒|秒|ミリ秒|초|字节"));
        if (!chunk.is_word() && (has_unit || (!is_whole && is_measure(value)))) return Role::quantity;
        if (has_long_id(value)) return Role::id;
        if (is_whole && ends_any(unescaped(take_last(previous, 18)).view(),
                                 "状态码|狀態碼|错误码|錯誤碼|返回码|响应码|代码|コード|코드"))
            return Role::code;
        // `-97`, `[E-235]`
        const bool is_negative =
            is_whole ? value[0] == '-' : last(gap) == '[' && has_form(drop(text, skip<is_upper>(text)), "-%");
        if (is_negative || is_peer(value) || is_missing_key() || is_bare_status(value)) return Role::suspect;
        if (is_port() && !is_server_port(value) && value.size() == 5) return is_called() ? Role::number : Role::id;
        const bool is_process_id = gap == "[" && at(next_gap, 0) == ']';  // `sshd[412]`
        return is_process_id ? Role::id : Role::number;
    }

    /// Whether the words say that this is the other end of a call.
    [[nodiscard]] bool is_called() const noexcept {
        const Text label = is_port() ? earlier : previous;
        return is_about_connection(take(record.text, chunk.end + 512)) && !has(label, "from|client");
    }

    /// Whether it is the host or the port of a server.
    [[nodiscard]] bool is_peer(Text value) const noexcept {
        const bool has_port = next_gap == ":" && is_digit(at(next, 0));
        const bool names_server = ((is_port() ? roles_of(earlier) : before) & words::in_message::server) != 0;
        if (is_port() || has_port) {
            const bool is_listening = is_server_port(has_port ? next : text);
            if (is_ip_address(has_port ? text : previous)) return is_listening || (has_port && is_called());
            return is_listening && !has(has_port ? previous : earlier, "key") &&
                   (is_called() || names_server);  // `key=cart:17`
        }
        if (previous == "port") return is_server_port(value) && is_called();
        if (is_ip_address(value)) return is_called() || names_server;
        return is_letter(text[0]) && (names_server || (previous == "to" && is_called()));
    }

    /// `KeyError: 'price'`, `UnknownHostException: pay.internal`, `no key "price"` and `key not found: :price`
    [[nodiscard]] bool is_missing_key() const noexcept {
        const bool is_marked = (is_quoted() || last(gap) == ':') && is_letter(text[0]);
        const bool has_digits = !from_digit(text).empty();
        if (ends_any(previous, "Error|Exception")) return !has_long_id(text) && (is_marked || !has_digits);
        return is_marked && !has_digits && (previous == "key" || previous == "found");
    }

    /// What may be an HTTP status, in a record that has a request or its path.
    [[nodiscard]] bool is_bare_status(Text value) const noexcept {
        const int status = mask::http_status(mask::Text{value}, {0, value.size()});
        return (status >= 400 || status == 200) &&
               std::any_of(record.chunks.begin(), record.chunks.end(),
                           [&](const Chunk& other) { return record[other].starts_with('/'); });
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields

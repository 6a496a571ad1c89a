#pragma once

// `journalctl -o json` writes a message with a control character as an array of bytes, and a long one as null. Masked
// as they stand, all such messages would look alike.

#include <stormfold/detail/stream/level_names.hpp>
#include <stormfold/detail/text/json_fields.hpp>
#include <stormfold/detail/text/line.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Takes the `[27,91,48]` that starts `value`, and appends it as a JSON string without colour codes.
inline bool take_byte_array(Text& value, std::string& out) {
    std::string bytes;
    std::size_t i = 0;
    while (at(value, i) == (i == 0 ? '[' : ',')) {
        i = skip<is_json_space>(value, i + 1);
        const unsigned byte = small_number(drop(value, i));
        if (!is_digit(at(value, i)) || byte > 0xff) return false;
        bytes += static_cast<char>(byte);
        i = skip<is_json_space>(value, skip<is_digit>(value, i));
    }
    if (bytes.empty() || at(value, i) != ']') return false;
    bytes.resize(copy_without_colours(bytes, bytes.data(), bytes.size()));
    out += to_json_string(bytes);
    value.remove_prefix(i + 1);
    return true;
}

[[STORMFOLD_NOINLINE]] inline void decode_message_member(AssembledRecord& record, Text object, std::string& storage) {
    const Text text = record.text;
    Text value;
    for_each_json_field(object, [&](Text key, Text written) {
        if (key == "MESSAGE") value = written;
    });
    if (!value.starts_with('[') && value != "null") return;
    const auto begin = static_cast<std::size_t>(value.data() - text.data());
    const Text rest = drop(text, begin + value.size());
    std::string decoded(take(text, begin));
    // An entry with several messages has an array of them.
    while (!value.empty()) {
        if (take_byte_array(value, decoded)) continue;
        if (value.starts_with("null")) record.oddity = Oddity::omitted;
        const std::size_t end = value[0] == '"' ? take(value, json_string_end(value, 1)).size() : 0;
        decoded += take(value, end + 1);
        value = drop(value, end + 1);
    }
    record.text = storage = std::move(decoded.append(rest));
}

/// Makes a string of the `MESSAGE` in a record's `text`, which is then kept in `storage`, or marks it as omitted.
inline void decode_journal_message(AssembledRecord& record, std::string& storage) {
    Text object = record.text;
    // `-o json-seq` and `-o json-sse` have a prefix.
    if (object.starts_with('\x1e')) object.remove_prefix(1);
    if (object.starts_with("data: ")) object.remove_prefix(6);
    if (object.starts_with('{') && object.find("MESSAGE") != npos) decode_message_member(record, object, storage);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream

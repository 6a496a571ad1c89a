#pragma once

#include <stormfold/detail/text/json_members.hpp>
#include <stormfold/summary_json.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// What a logger's pattern takes a message to be. The examples are spdlog's, which escapes nothing itself.
enum class MessageForm {
    whole,         ///< Text, or with `AdapterOptions::json` a JSON object: `%l %v`, `{"level":"%l","data":%v}`.
    json_string,   ///< The inside of a JSON string: `{"level":"%l","message":"%v"}`.
    json_members,  ///< Members of a JSON object: `{"level":"%l",%v}`.
};

namespace detail {

/// What `AdapterOptions::stamp` says of a record that is written.
struct Stamp {
    std::uint64_t group = 0;
    bool is_folded = false;  ///< Only a dry run writes such a record.
};

/// Writes the messages that are ours in the form of the host's own.
struct MessageWriter {
    MessageForm form = MessageForm::whole;
    bool json = false;

    [[nodiscard]] std::string summary(const Summary& summary) const {
        return fitted(summary, [this](const Summary& part) { return in_form(part); });
    }

    [[nodiscard]] std::string in_form(const Summary& summary) const {
        std::string text = json ? to_json(summary) : to_string(summary);
        if (form == MessageForm::whole) return text;
        if (form == MessageForm::json_members && json) return R"("stormfold":)" + text;
        const std::string quoted = to_json_string(text);
        return form == MessageForm::json_string ? quoted.substr(1, quoted.size() - 2) : R"("message":)" + quoted;
    }

    /// A record's text with its stamp: as first members if the text is JSON, and else as a prefix.
    [[nodiscard]] std::string stamped(Stamp stamp, std::string_view text) const {
        const bool has_brace = form == MessageForm::whole && json && text.starts_with('{');
        const std::string_view members = text.substr(has_brace ? 1 : 0);
        const std::string_view first = take(drop(members, skip<is_json_space>(members, 0)), 1);
        if (form != MessageForm::json_members && !(has_brace && (first == "\"" || first == "}")))
            return ("[StackHash=" + to_hex(stamp.group) + (stamp.is_folded ? " DryRun=suppressed] " : "] "))
                .append(text);
        std::string out = has_brace ? "{" : "";
        out.append(R"("StackHash":")").append(to_hex(stamp.group));
        if (stamp.is_folded) out += R"(","DryRun":"suppressed)";
        return out.append(first == "\"" ? "\"," : "\"").append(members);
    }
};

}  // namespace detail

}  // namespace stormfold::inline STORMFOLD_ABI

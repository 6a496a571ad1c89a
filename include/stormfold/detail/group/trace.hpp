#pragma once

#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace/fault.hpp>
#include <stormfold/detail/group/trace/sections.hpp>
#include <stormfold/detail/group/trace/unwrap.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/group/embedder.hpp>
#include <stormfold/mask/normalizer.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

using trace::Trace;

/// Reads the stack traces of every runtime that we know. Thread-safe; takes time linear in the text.
struct TraceReader {
    trace::Prefixes prefixes{};

    /// Nothing for a record that is not a trace. With `headline`, that gets the exception, its site and its message.
    [[nodiscard, STORMFOLD_NOINLINE]] std::optional<Trace> read(std::string_view text, const Parts& parts,
                                                                std::string* headline = nullptr) const {
        if (!trace::has_several_lines(text)) return std::nullopt;
        std::string storage;
        runtimes::Sections sections = trace::SectionCutter::cut(trace::unwrap(text, storage));
        const runtimes::Runtime* const runtime = runtime_of(sections);
        if (runtime == nullptr) return std::nullopt;

        std::optional<Trace> result{std::in_place};
        const trace::Fault fault{sections, *runtime, prefixes, parts, *result};
        if (headline != nullptr) write_headline(fault.thrown, result->signature, parts, *headline);
        write_path(result->signature, result->path);
        append(result->signature.type, clip(fault.thrown.type, longest_name));
        for (const char& c : clip(fault.reason, longest_message))
            append(result->signature.message, c == value_mark ? "<*>" : Text{&c, 1});

        return result;
    }

private:
    /// That of the first frames, or the one whose phrase shows a crash that has none. Null for any other record.
    static const runtimes::Runtime* runtime_of(const runtimes::Sections& sections) noexcept {
        for (const runtimes::Section& section : sections) {
            if (section.runtime != nullptr) return section.runtime;
        }
        for (const runtimes::Runtime* runtime : runtimes::all) {
            if (has(sections[0].head, runtime->frameless)) return runtime;
        }
        return nullptr;
    }

    static std::string_view shorten(std::string_view name) noexcept { return clip(short_name(name), longest_name); }

    /// Where no exception was recognised the message is the whole log line, whose header says nothing.
    static std::string_view gist(const runtimes::Thrown& thrown) noexcept {
        const std::string_view text = thrown.message;
        if (!thrown.type.empty()) return text;
        if (has(text, R"("error":")")) return before(after(text, R"("error":")"), "\"");
        if (const Text field = trim(after(text, "\x1e")); !field.empty()) return field;
        const fields::Span message = fields::message_span(text);
        return message.size() == 0 ? text : text.substr(message.begin, message.size());
    }

    static void write_headline(const runtimes::Thrown& thrown, const Signature& fault, const Parts& parts,
                               std::string& out) {
        append(out, clip(after_last(thrown.type, "."), longest_name));
        const std::string_view site =
            fault.frames.empty() ? clip(thrown.place, longest_name) : shorten(fault.frames[fault.site].function);
        if (!site.empty()) append(out, out.empty() ? "at " : " at ", site);
        if (thrown.message.empty() || (!thrown.type.empty() && thrown.type == thrown.signal)) return;
        append(out, ": ");
        parts.display(clip(before(gist(thrown), "\n"), longest_name), out);
    }

    static void write_path(const Signature& fault, std::string& out) {
        std::size_t callers = 0;
        for (std::size_t i = fault.site + 1; i < fault.frames.size() && callers < 4; ++i) {
            const Frame& frame = fault.frames[i];
            if (frame.application) append(out, callers++ == 0 ? "via " : " < ", shorten(frame.function));
        }
    }

    static constexpr std::size_t longest_name = 160;
    static constexpr std::size_t longest_message = 1024;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail

#pragma once

#include <stormfold/detail/fields/tokenizer.hpp>
#include <stormfold/detail/fields/value_priors.hpp>
#include <stormfold/detail/fields/word_priors.hpp>
#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace/site.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

/// What the slow path knows of a record that holds a stack trace.
struct Trace {
    Signature signature{};
    std::uint64_t family = 0;    ///< The hard checks. No score joins traces of two families.
    std::uint64_t identity = 0;  ///< Traces with an equal one are one fault, with no embedder asked.
    std::uint64_t key = 0;       ///< Of its alias. `SlowPath` sets it, and mixes the level and the tags into `family`.
    std::uint64_t setting = 0;   ///< Its exceptions' types and its sites, which choose its template.
    std::uint64_t types = 0;     ///< Those types alone.
    std::string path{};          ///< Its callers, which tell it from other variants of its fault.
    Aliases aliases{};           ///< The hard check that is no equality: these must overlap.
};

/// Order and repeats do not matter to its hash.
struct Facts : std::set<std::uint64_t> {
    [[nodiscard]] std::uint64_t value() const noexcept { return std::accumulate(begin(), end(), std::uint64_t{0}); }
};

/// Applies the hard checks to the sections of one record.
class Fault {
public:
    Thrown thrown;       ///< The root cause.
    std::string reason;  ///< The root cause's message without its values.

    /// `runtime` is that of the first frames. It fills in the hard checks of `out`, and the frames of its signature.
    [[STORMFOLD_NOINLINE]] Fault(Sections& sections, const Runtime& runtime, const Prefixes& prefixes,
                                 const Parts& parts, Trace& out)
        : sections_(sections), runtime_(runtime), prefixes_(prefixes), parts_(parts), header_(sections[0].head) {
        if (runtime.arrange != nullptr) runtime.arrange(sections);
        find_root();
        thrown = read_thrown(sections[root_]);
        if (!runtime.innermost_last) header_ = root_ == 0 ? thrown.header : read_thrown(sections[0]).header;

        Site site{thrown, header_};
        const bool own_site = walk_chain(site);

        reason = reason_of(thrown);
        const std::uint64_t description = hash(kind_of(thrown), reason);
        add_other_sections(mix(description, site.identity()));
        add_codes(header_, true);
        // The fields that precede the stack in an error's own JSON object.
        if (const Text fields = after_last(header_, "{"); has(drop(header_, 1), "{")) add_properties(fields, true);
        add_context(site.has_application() || !thrown.place.empty(), own_site);

        const std::uint64_t checks = mix(mix(description, facts_.value()), site.family());
        out.setting = mix(mix(kind_of(thrown), other_sites_.value()), mix(site.family(), site.identity()));
        out.types = mix(kind_of(thrown), other_types_.value());
        out.family = site.has_application() ? checks : hash(checks, thrown.place);
        out.identity = mix(out.family, site.identity());
        out.aliases = site.aliases();
        out.signature = {.frames = std::move(site.frames), .site = site.index};
    }

private:
    /// A stack with no frame of the application, or an exception with no reason, could be any of many faults. Then the
    /// peer's address, or else the log statement, has to be equal too. `located` says that the application's place is
    /// known, and `own_site` that the root cause's own stack shows it.
    void add_context(bool located, bool own_site) {
        const bool detached = runtime_.loses_callers && !own_site;
        const bool peer = add_peers(thrown.message, detached || !located);
        const bool anonymous = !located && !peer;
        if (anonymous) facts_.insert(messages_);
        // Python prints a cause that has no stack above the first traceback.
        const bool has_cause = runtime_.innermost_last && has(header_, "The above exception|During handling");
        if (anonymous || is_reasonless() || thrown.doubtful || has_cause) add_text(header_);
        // A stack that was escaped twice is not read, so all of it counts.
        for (const Text text : {header_, thrown.message}) {
            if (has(text, "\\") && has(text, "\\n\\t")) facts_.insert(hash(0, normalize(text)));
        }
        if (is_reasonless() && root_ > 0) add_text(sections_[root_ - 1].head);
    }

    /// An exception may be made only to print its stack. The reason is then in the text around it.
    [[nodiscard]] bool is_reasonless() const noexcept {
        const bool generic =
            is(thrown.type, "Error") || ends_any(thrown.type, ".Exception|.Throwable|.RuntimeException|.IOException");
        const bool label = thrown.message.size() <= 16 && ends_any(thrown.message, "trace|Trace|here");
        return thrown.type.empty() || (generic && (thrown.message.empty() || label));
    }

    /// The root is the last cause. One that follows a wrapper or an unrelated stack starts a chain of its own.
    void find_root() {
        bool open = true;
        for (std::size_t i = 1; i < sections_.size(); ++i) {
            Section& section = sections_[i];
            if (section.relation == Relation::unknown && runtime_.is_aside(section.head))
                section.relation = Relation::aside;
            if (section.relation == Relation::cause && !open) section.relation = Relation::unknown;
            if (section.relation == Relation::cause) root_ = i;
            const bool is_unrelated = section.relation == Relation::unknown && section.runtime != nullptr;
            if (is_unrelated || section.relation == Relation::wrapper) open = false;
        }
    }

    [[nodiscard, STORMFOLD_NOINLINE]] Thrown read_thrown(const Section& section) const {
        Thrown read{.message = section.head};
        runtime_.read_thrown(section.head, read);
        read.message = trim(read.message);
        return read;
    }

    /// A cause's stack stops where its wrapper's takes over. Says whether the root's own reached the application.
    bool walk_chain(Site& site) {
        const char* const label = runtime_.program_counter;
        if (const Text counter = label != nullptr ? after(sections_[root_].head, label) : Text{}; !counter.empty())
            site.add_program_counter(runtime_, read_call(runtime_, {before(counter, "\n")}, prefixes_));
        walk(sections_[root_], site);
        const bool own_site = site.has_application();
        const auto wanted = [&] { return !site.done() && (!site.has_application() || runtime_.names_have_packages); };
        // Where a failed connection has no caller, its peer says more than the place that caught it.
        const bool known_by_peer = runtime_.loses_callers && !own_site && add_peers(thrown.message, true);
        for (std::size_t i = root_; i-- > 0 && wanted();) {
            const Section& section = sections_[i];
            if (known_by_peer && !section.frames.empty() && call_at(section, 0).origin == Origin::application) break;
            if (i == 0 || section.relation == Relation::cause) walk(section, site);
        }
        for (std::size_t i = root_ + 1; i < sections_.size() && wanted(); ++i) {
            if (sections_[i].relation == Relation::wrapper) walk(sections_[i], site);
        }
        return own_site;
    }

    /// Gives the site a section's frames, from the innermost.
    [[STORMFOLD_NOINLINE]] void walk(const Section& section, Site& site) {
        for (std::size_t i = 0; i < section.frames.size() && !site.done(); ++i)
            site.add(*section.runtime, call_at(section, i));
    }

    [[nodiscard]] Call call_at(const Section& section, std::size_t depth) const {
        const Runtime& runtime = *section.runtime;
        const std::vector<Text>& printed = section.frames;
        const FrameText frame{.text = printed[runtime.innermost_last ? printed.size() - 1 - depth : depth],
                              .above = depth == 0 ? section.head : printed[depth - 1],
                              .below = depth + 1 < printed.size() ? printed[depth + 1] : Text{}};
        return read_call(runtime, frame, prefixes_);
    }

    static std::uint64_t kind_of(const Thrown& what) noexcept { return hash(hash(0, what.type), what.signal); }

    /// The message without its values. Its codes become facts.
    [[STORMFOLD_NOINLINE]] std::string reason_of(const Thrown& what) {
        const std::string normalized = normalize(what.overflow ? Text{} : what.message);
        messages_ = hash(messages_, normalized);
        add_codes_in(normalized, false);
        return without_names(normalized, what.quotes_names || is_code_error(what.type));
    }

    /// Normalized text with `value_mark` for each name.
    ///
    /// An equal type and site are evidence enough for whatever has the label, the quotes or the shape of a value. With
    /// `quotes_are_code`, for errors in the program's text, only quoted files and random ids are values.
    [[STORMFOLD_NOINLINE]] std::string without_names(Text text, bool quotes_are_code) {
        using fields::Likelihood;
        fields::Tokenizer::run(text, nullptr, std::nullopt, tokens_);
        std::string out;
        Text first_name;  // It stays one where the message quotes it again.
        std::size_t end = 0;
        for (std::size_t index = 0; index < tokens_.chunks.size(); ++index) {
            const fields::Chunk& chunk = tokens_.chunks[index];
            const Text own = tokens_[chunk];
            const bool is_quoted = words::is_quote(at(text, chunk.begin - std::size_t{1}));
            const Likelihood likelihood = chunk.is_word() ? fields::WordPrior::of(tokens_, index) : Likelihood::vetoed;
            const bool is_file = likelihood == Likelihood::path && is_quoted && has(own, "/");
            const bool is_name = likelihood >= (quotes_are_code && !is_file ? Likelihood::id : Likelihood::named) ||
                                 (is_quoted && own == first_name);
            if (is_name && is_quoted && first_name.empty()) first_name = own;
            const bool is_value = is_name || chunk.kind == fields::Chunk::Kind::value;
            if (std::exchange(end, chunk.end) != chunk.begin && !out.empty() && (!is_value || last(out) != value_mark))
                out += ' ';
            if (!is_value || last(out) != value_mark) append(out, is_value ? Text{&value_mark, 1} : own);
        }
        return out;
    }

    /// Wrappers add their codes. A stack that is no part of the chain adds all that makes it a fault.
    void add_other_sections(std::uint64_t root_fault) {
        for (std::size_t i = 0; i < sections_.size(); ++i) {
            const Section& section = sections_[i];
            if (i == root_ || section.relation == Relation::aside) continue;
            if (i != 0 && section.relation == Relation::unknown && section.runtime != nullptr) {
                const Thrown other = read_thrown(section);
                Site site{other, header_};
                walk(section, site);
                const std::uint64_t fault = mix(hash(kind_of(other), reason_of(other)), site.identity());
                if (fault == root_fault) continue;
                facts_.insert(fault);
                other_sites_.insert(hash(site.identity(), other.type));
                other_types_.insert(kind_of(other));
            } else if (i != 0 && section.relation == Relation::unknown) {
                add_trailer(section.head, i > root_);
            } else {
                add_codes(i == 0 && !runtime_.innermost_last ? drop(section.head, header_.size()) : section.head,
                          false);
            }
        }
    }

    /// Text after a stack: an error's properties, the remaining fields of a structured log, or something unknown.
    void add_trailer(Text text, bool after_root) {
        if (thrown.report) return;
        if (is_reasonless()) {
            add_text(text);
            return;
        }
        add_codes(text, true);
        if (!after_root) return;
        const Text own = before(text, "{|}");
        add_properties(own, at(text, 0) != field_mark);
        add_properties(drop(text, own.size()), false);
    }

    /// Reads `code: 'x'` and `"code":"x"`. Among fields that may be the log's and not the error's `own`, only a code
    /// or a reason counts.
    [[STORMFOLD_NOINLINE]] void add_properties(Text text, bool own) {
        while (!text.empty()) {
            Text name = after_last(after_last(trim(split(text, ':')), ","), " ");
            const Text rest = drop(text, at(text, 0) == ' ' ? 1 : 0);
            if (!is_one_of(at(rest, 0), "'\"")) continue;
            Text key;
            for (Text word; !(word = take_word(name)).empty();) key = word;
            const bool is_property = (words::word_table.roles(key) & words::in_message::property) != 0;
            if (own ? !is_property : !ends_any(key, "code|Code|reason")) continue;
            Text ahead = take(drop(rest, 1), 64);
            const Text value = split(ahead, rest[0]);
            // What the root or the outermost wrapper says already is judged there.
            const bool known = contains(take(thrown.message, 256), value) || contains(take(thrown.type, 256), value) ||
                               drop(sections_[0].head, header_.size()).starts_with(value);
            if (!known) add_text(value);
        }
    }

    void add_text(Text text) { facts_.insert(hash(0, without_names(normalize(text), false))); }

    /// A failed connection's port says which service is down; its host only says which instance, unless nothing else
    /// is known. Ports from the ephemeral range say nothing. Returns whether there was one.
    [[STORMFOLD_NOINLINE]] bool add_peers(Text message, bool with_host) {
        bool found = false;
        if (!fields::is_about_connection(message)) return false;
        while (!message.empty()) {
            const Text host = after_last(split(message, ':'), " ");
            const Text port = leading_digits(message);
            const bool clock = leading_digits(host) == host || has(host, "T") || at(message, port.size()) == '.';
            if (!fields::is_server_port(port) || (clock && port.size() == 2) ||
                ends_any(host, ".go|.py|.rb|.js|.php|.cc|.cpp|.rs|.java"))
                continue;
            facts_.insert(hash(hash(2, port), with_host ? host : Text{}));
            found = true;
        }
        return found;
    }

    [[STORMFOLD_NOINLINE]] void add_codes(Text text, bool around_trace) {
        if (!text.empty() && !thrown.report) add_codes_in(normalize(text), around_trace);
    }

    /// Code 0 is no code. Around a trace, status 500 is only the host's answer to it.
    [[STORMFOLD_NOINLINE]] void add_codes_in(Text normalized, bool around_trace) {
        while (!(normalized = from_digit(normalized)).empty()) {
            const Text code = leading_word(normalized);
            if (!is(code, "0") && !(around_trace && is(code, "500"))) facts_.insert(hash(1, code));
            normalized.remove_prefix(code.size());
        }
    }

    [[nodiscard, STORMFOLD_NOINLINE]] std::string normalize(Text text) const {
        std::string normalized;
        parts_.normalize(text, normalized);
        return normalized;
    }

    Sections& sections_;
    const Runtime& runtime_;
    const Prefixes& prefixes_;
    const Parts& parts_;
    std::size_t root_ = 0;
    Text header_;  // What the logger wrote before the first exception.
    Facts facts_;  // Kept codes, and whatever else must be equal besides the root's type, reason and site.
    Facts other_sites_;
    Facts other_types_;
    std::uint64_t messages_ = 0;  // A hash of those that `reason_of` has read, with their names.
    fields::Tokens tokens_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace

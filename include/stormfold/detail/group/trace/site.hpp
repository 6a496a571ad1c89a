#pragma once

#include <stormfold/detail/group/trace/origin.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/group/embedder.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

/// What another build may call the function at a site. Two functions can share a source line, so an equal line is
/// not enough: one must have been renumbered, moved to another package, or inlined into the other.
struct Aliases {
    std::array<std::uint64_t, 4> stems{};  ///< Of the function and its nearest callers; 0 past the last.
    std::uint64_t package = 0;
    std::size_t depth = 0;  ///< Of that package.

    [[nodiscard]] bool overlap(const Aliases& other) const noexcept {
        if (stems[0] == 0 || other.stems[0] == 0) return stems[0] == other.stems[0];
        // Sibling packages, such as `orders` and `users`, often hold files that agree in name, function and line.
        if (stems[0] == other.stems[0] && depth == other.depth) return package == other.package;
        return std::ranges::count(stems, other.stems[0]) > 0 || std::ranges::count(other.stems, stems[0]) > 0;
    }
};

/// Hashes a short name, less the numbers by which a compiler tells closures apart.
inline std::uint64_t stem_of(Text name) noexcept {
    name = short_name(name);
    if (!has(name, "$|{|<|.func")) return hash(0, name);
    std::uint64_t stem = 0;
    for (const char c : name) stem = is_digit(c) ? stem : stem * 131 + static_cast<unsigned char>(c);
    return stem;
}

/// Finds where a fault is. Give it the frames from the throw outwards, until it is `done()`.
///
/// The site is the innermost application function with everything above it; its callers are only the call path.
/// Wherever that function might be shared by unrelated faults (a throw helper, a library that we do not know, a frame
/// with no symbol), the site reaches further out. That can only split a fault, never merge two.
class Site {
public:
    static constexpr std::size_t max_frames = 16;
    static constexpr std::size_t max_callers = 6;
    static constexpr std::size_t longest_name = 256;

    std::vector<Frame> frames;  ///< The top ones, the site's function and its callers.
    std::size_t index = 0;      ///< Of that function in `frames`, or of the top frame if there is none.

    /// `header` is the log line before the trace. Its logger's name shows which package is the host's.
    [[STORMFOLD_NOINLINE]] Site(const Thrown& thrown, Text header) : thrown_(thrown) {
        // These are searched for many frames, so they must be short.
        thrown_.header = take(header, 1024);
        thrown_.type = take(thrown.type, longest_name);
        thrown_.place = take(thrown.place, longest_name);
    }

    [[nodiscard]] bool done() const noexcept { return ended_ || (callers_ >= max_callers && owner_.empty()); }
    [[nodiscard]] bool has_application() const noexcept { return state_.has_application; }

    /// Covers every function of the site by name.
    [[nodiscard]] std::uint64_t identity() const noexcept { return cycle_ != 0 ? cycle_ : state_.names; }

    /// Covers what two builds agree on: the way into each library, and the application's line rather than its name.
    [[nodiscard]] std::uint64_t family() const noexcept {
        if (cycle_ != 0) return cycle_;
        return state_.has_application ? state_.landmarks : state_.first_landmarks;
    }

    [[nodiscard]] Aliases aliases() const noexcept {
        Aliases aliases;
        for (std::size_t i = 0; has_application() && i < aliases.stems.size() && index + i < frames.size(); ++i) {
            aliases.stems[i] = stem_of(frames[index + i].function);
        }
        if (aliases.stems[0] == 0) return aliases;
        const Text name = frames[index].function;
        Text package = take(name, name.size() - short_name(name).size());
        aliases.package = hash(0, package);
        for (; !package.empty(); ++aliases.depth) take_last_segment(package);
        return aliases;
    }

    /// The frame at the program counter, which a signal handler prints ahead of its own frames.
    void add_program_counter(const Runtime& runtime, const Call& call) {
        if (call.origin >= Origin::library) add(runtime, call);
        pinned_ = call.origin >= Origin::presumed;
    }

    [[STORMFOLD_NOINLINE]] void add(const Runtime& runtime, const Call& call) {
        const Text name = call.function;
        ended_ |= call.outermost;

        if (call.origin == Origin::boundary && !pinned_ && !ended_) restart();
        if (call.origin <= Origin::boundary || ended_) return;

        const bool application = call.origin >= Origin::presumed;
        if (thrown_.overflow && application) note_cycle(name);
        if (!frames.empty() && (frames.back().function == name || (pinned_ && frames[0].function == name))) return;
        if (runtime.shows_signal_handlers) watch_for_trampoline(call);
        ++depth_;

        if (state_.settled) {
            if (call.origin == Origin::presumed) check_suspect_owner(runtime, call);
            if (callers_++ < max_callers) keep(name, application, max_frames);
            return;
        }
        state_.names = hash(state_.names, name);
        if (application) {
            add_application(runtime, call);
        } else {
            add_library(call);
        }
    }

private:
    struct State {
        std::uint64_t names = 0;            // A hash of every function so far.
        std::uint64_t landmarks = 0;        // A hash of what another build would also show.
        std::uint64_t first_landmarks = 0;  // The same of the top frames only, for a stack with no application.
        std::uint64_t entry = 0;    // The latest library function: at the site, the one that the application called.
        std::uint64_t library = 0;  // The latest library.
        std::size_t libraries = 0;
        std::size_t run = 0;     // Frames of the latest library so far.
        std::size_t opaque = 0;  // Application frames so far that might be anything.
        bool has_application = false;
        bool settled = false;  // The site is complete, and the frames to come are its callers.
    };

    /// An application installed among its libraries, or named like one, looks like one of them. So the top frames of
    /// each count, and those of a runtime that calls into a library.
    void add_library(const Call& call) {
        constexpr std::size_t top_frames = 4;
        const Text name = call.function;
        keep(name, false, max_frames - max_callers - 1);
        state_.entry = hash(0, name);
        if (depth_ <= top_frames && !call.reserved) state_.first_landmarks = hash(state_.first_landmarks, name);
        if (call.origin != Origin::library && (call.reserved || state_.libraries == 0)) return;

        const std::uint64_t owner = hash(0, call.owner.empty() ? call.file : Text{call.owner});
        if (owner != state_.library) {
            state_.library = owner;
            state_.libraries += call.origin == Origin::library ? 1U : 0U;
            state_.run = 0;
        }
        if (state_.run == top_frames) return;
        state_.landmarks = hash(state_.landmarks, name);
        if (state_.libraries <= 3) state_.first_landmarks = hash(state_.first_landmarks, name);
        if (!call.stripped && !is_helper(name)) ++state_.run;
    }

    void add_application(const Runtime& runtime, const Call& call) {
        const Text name = call.function;
        const bool helper = !call.stripped && (is_helper(name) || (state_.entry != 0 && is_shared_client(name)));
        keep(name, true, max_frames - max_callers);
        if (!state_.has_application || (!helper && state_.opaque == 0)) index = frames.size() - 1;
        const bool first = !state_.has_application;
        state_.has_application = true;
        state_.settled = !helper && ++state_.opaque >= frames_needed(call);

        // Names are not unique in a file of a scripting language, nor are closures' anywhere.
        if (runtime.names_are_ambiguous || has(name, "{|operator()"))
            state_.names = hash(hash(state_.names, call.file), call.line);

        std::uint64_t& landmarks = state_.landmarks;
        if (first && state_.settled && state_.landmarks == 0 && !thrown_.place.empty()) {
            landmarks = hash(landmarks, thrown_.place);
            // A check that names its own line is the same fault whichever function it was inlined into.
            state_.names = landmarks;
        } else if (state_.settled && !call.line.empty()) {
            landmarks = hash(hash(mix(landmarks, state_.entry), after_last(call.file, "/")), call.line);
        } else {
            landmarks = hash(mix(landmarks, state_.entry), name);
        }
        if (runtime.names_are_ambiguous) landmarks = hash(landmarks, call.file);
        // `Store<User>::load` and `Store<Order>::load` share their name and their lines, but not their faults.
        state_.names += call.instance;
        landmarks += call.instance;
        if (state_.settled && call.origin == Origin::presumed) suspect_owner(runtime, call);
    }

    /// How many application frames it takes to tell faults apart.
    [[nodiscard]] std::size_t frames_needed(const Call& call) const noexcept {
        if (call.foreign) return SIZE_MAX;
        if (!call.stripped) return call.frames_needed;
        // Without a frame of the C library above it, this may be the handler of a static binary.
        if (!saw_runtime_ && !pinned_ && !thrown_.report) return 5;
        if (thrown_.exact || is_thrown_by_program()) return 1;
        // A template library that throws its own exception may do so from deep inside the binary.
        return has(thrown_.type, "::") && !starts(thrown_.type, "std::") ? 6 : 3;
    }

    /// Whether the exception is of a plain kind and has a sentence of the program's own, which no library would write.
    [[nodiscard]] bool is_thrown_by_program() const noexcept {
        const bool is_plain = !thrown_.type.empty() && thrown_.type != thrown_.signal &&
                              (!has(thrown_.type, "::") ||
                               ends_any(thrown_.type, "std::runtime_error|std::logic_error|std::invalid_argument"));
        return is_plain && has(thrown_.message, " ") && !has(thrown_.message, "::");
    }

    /// A signal handler of the application's own is followed by the C library's trampoline, and then the true site.
    void watch_for_trampoline(const Call& call) noexcept {
        const bool in_libc = call.origin == Origin::runtime && call.trampoline;
        if (in_libc && !saw_runtime_ && !pinned_ && depth_ <= 4) {
            state_.settled = false;
            state_.opaque = callers_ = 0;
            owner_.clear();
        }
        saw_runtime_ |= call.origin == Origin::runtime || is(call.function, "main");
    }

    /// The site's package may be a library that we do not know, unless the logger is named after it.
    void suspect_owner(const Runtime& runtime, const Call& call) {
        const Text owner = take(call.owner, longest_name);
        if (owner.empty()) return;
        if (runtime.names_have_packages) {
            const Text logger = leading_name(drop(thrown_.header, find(thrown_.header, owner)));
            if (!logger.empty() && !ends_any(logger, "Exception|Error")) return;
        } else if (!is_lower(owner[0]) || (thrown_.exact && !call.is_in_shared_object())) {
            return;  // A class, or a crash in the program's own binary.
        }
        append(owner_, owner);
    }

    [[nodiscard]] bool is_owner(Text name) const noexcept {
        return !owner_.empty() && name.starts_with(owner_) && !is_word(at(name, owner_.size()));
    }

    /// If the site's package is a library, the application is the next package that we do not know, and its innermost
    /// function counts as well.
    void check_suspect_owner(const Runtime& runtime, const Call& call) {
        const Text name = call.function;
        if (owner_.empty() || is_owner(name) || call.stripped || is(first_segments(name, 1), "main")) return;
        // Native programs start in the global namespace, so that is a sign only under a library's own exception.
        if (!runtime.names_have_packages && !is_lower(at(call.owner, 0)) && !is_owner(thrown_.type)) return;
        state_.names = hash(state_.names, name);
        state_.landmarks = hash(state_.landmarks, name);
        if (!is_helper(name)) owner_.clear();
    }

    /// The functions that recur name a stack overflow; the least of their hashes does so whichever is on top.
    void note_cycle(Text name) {
        if (std::ranges::find(frames, name, &Frame::function) == frames.end()) return;
        if (cycle_ == 0 || hash(0, name) < cycle_) cycle_ = hash(0, name);
    }

    void restart() noexcept {
        state_ = {};
        frames.clear();
        owner_.clear();
        index = callers_ = 0;
        saw_runtime_ = true;
    }

    [[STORMFOLD_NOINLINE]] void keep(Text name, bool application, std::size_t limit) {
        if (frames.size() < limit) frames.push_back({std::string{take(name, longest_name)}, application});
    }

    Thrown thrown_;
    State state_;
    std::string owner_;  // The site's package, while it is in doubt.
    std::uint64_t cycle_ = 0;
    std::size_t depth_ = 0;
    std::size_t callers_ = 0;
    bool saw_runtime_ = false;
    bool pinned_ = false;  // The program counter was in the application, so that is the top frame.
    bool ended_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace

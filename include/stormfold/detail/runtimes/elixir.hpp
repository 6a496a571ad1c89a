#pragma once

// Elixir. A frame may lack its application, its place, or both.
//
//     09:00:33.145 [error] GenServer #PID<0.4127.0> terminating
//     ** (ArithmeticError) bad argument in arithmetic expression
//         :erlang.+(1, nil)
//         (shop 1.4.0) lib/shop/cart.ex:21: anonymous fn/2 in Shop.Cart.total/2
//     Last message: :total

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::elixir {

/// These are the names of applications.
inline constexpr NameLists names{
    .runtime = "elixir erts stdlib kernel logger mix ex_unit iex eex crypto ssl inets mnesia",
    .libraries =
        "phoenix phoenix_live_view phoenix_pubsub plug plug_cowboy cowboy ranch bandit thousand_island ecto ecto_sql "
        "db_connection postgrex myxql redix jason telemetry oban broadway gen_stage absinthe finch mint hackney "
        "httpoison",
};

/// Takes `(shop 1.4.0) ` or `(shop) ` off a frame, and returns the application's name.
[[STORMFOLD_NOINLINE]] inline Text take_application(Text& frame) noexcept {
    const Text name = at(frame, 0) == '(' ? leading_word(drop(frame, 1)) : Text{};
    const Text rest = drop(frame, name.size() + 1);
    if (!is_lower(at(name, 0)) || !(starts(rest, ") ") || has_form(rest, " %."))) return {};
    frame = after(rest, ") ");
    return name;
}

/// Takes `lib/shop/cart.ex:21: ` off a frame, and returns that place. The line may be missing.
[[STORMFOLD_NOINLINE]] inline Text take_place(Text& frame) noexcept {
    const Text word = take(frame, skip<is_visible>(frame));
    if (last(word) != ':') return {};
    const Text place = take(word, word.size() - 1);
    if (!ends_any(before(place, ":"), ".ex|.exs|.eex|.heex|.erl")) return {};
    frame = drop(frame, word.size() + 1);
    return place;
}

/// A call ends in its arity or its arguments, which a compiler's warning at the same place does not.
inline bool is_frame(FrameLine& line) {
    Text text = line.text;
    if (line.indent == 0 || (last(text) != ')' && last(without_last_number(text)) != '/')) return false;
    const bool has_application = !take_application(text).empty();
    if (!take_place(text).empty()) return true;
    const Text name = before(text, "(");
    const bool erlang = at(name, 0) == ':' && is_lower(at(name, 1));
    return (has_application || erlang || line.after_own_frame) && has(name, ".") && !has(name, " ");
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = frame.text;
    call.module = take_application(text);
    call.locate(take_place(text));
    if (starts(text, "anonymous fn")) text = after_last(text, " in ");
    // Code outside any function is printed as `(file)` or `(module)`.
    if (starts(text, "(")) {
        call.name_in_file(text);
    } else {
        append(call.function, last(text) == ')' ? before(text, "(| ") : before_last(text, "/"));
    }
    call.owner = first_segments(call.function, 1);
    call.origin = call.module.empty() && starts(call.function, ":") ? Origin::runtime : look_up<names>(call.module);
    if (starts(call.file, "deps/")) call.origin = Origin::library;
}

/// `** (Type) message`. Where one process dies of another's error, the last such line is the root.
inline void read_thrown(Text head, Thrown& thrown) {
    const Text rest = after_last(head, "** (");
    if (rest.size() == head.size()) return;
    thrown.header = before(head, "** (");
    thrown.type = before(rest, ")");
    thrown.message = after(rest, ")");
    // An atom says what happened: `{:error, :enoent}`.
    thrown.quotes_names = has(thrown.message, " :");
}

/// What a process was doing and holding is the request's data. It may be followed by the stack of its client.
inline bool is_aside(Text head) {
    return starts_any(head, "Last message|State: |Function: |Process Label: |Initial Call: ");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
    .is_aside = is_aside,
    .names_have_packages = true,
    .names_are_ambiguous = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::elixir

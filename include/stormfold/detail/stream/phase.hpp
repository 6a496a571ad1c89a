#pragma once

#include <stormfold/detail/stream/marked_line.hpp>

#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// How far the open record has come.
enum class Phase : std::uint8_t {
    message,    ///< no sign of a trace
    announced,  ///< an exception, a crash or a caption; frames should follow
    frames,
    epilogue,  ///< an exception that comes after its frames
};

/// Whether a line of this kind starts a trace that may have been logged with the message above it, or may stand alone.
constexpr bool opens_trace(LineKind kind) noexcept {
    return kind == LineKind::traceback || kind == LineKind::exception || kind == LineKind::caption;
}

constexpr Phase opening_phase(LineKind kind) noexcept {
    if (kind == LineKind::frame) return Phase::frames;
    return opens_trace(kind) || kind == LineKind::crash || kind == LineKind::link ? Phase::announced : Phase::message;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream

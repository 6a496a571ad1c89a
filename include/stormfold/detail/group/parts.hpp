#pragma once

// A policy's components without their types. This is all that is compiled for each policy: the engine sees only the
// interface here, so it is no template and can be compiled once.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/policy.hpp>

#include <atomic>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

class Parts {
public:
    /// The built-in masker's rules, which the engine can reason about. Null for any other normalizer.
    const mask::Machine* machine = nullptr;
    std::optional<double> default_threshold{};  ///< Nothing with `NoEmbedder`.
    bool embeds_on_worker = false;

    [[nodiscard]] virtual Time now() const noexcept = 0;
    /// Nothing, unless the clock has a `to_wall` of its own.
    [[nodiscard]] virtual std::optional<std::chrono::system_clock::time_point> to_wall(Time time) const noexcept = 0;
    [[nodiscard]] virtual std::uint64_t fingerprint(std::string_view text) const noexcept = 0;
    /// The same for normalized text of at most `mask::Output::piece_size` bytes.
    [[nodiscard]] virtual std::uint64_t hash(std::string_view normalized) const noexcept = 0;
    virtual void normalize(std::string_view text, std::string& out) const = 0;
    virtual void display(std::string_view text, std::string& out) const = 0;

    using Vector = std::shared_ptr<const void>;
    /// Null if the embedder gave no vector.
    [[nodiscard]] virtual Vector embed(const Signature& signature) = 0;
    [[nodiscard]] virtual double similarity(const Vector& first, const Vector& second) = 0;

    /// A function from a reading of the clock to the wall clock. Any thread may call this.
    ///
    /// It keeps the distance between the two clocks until that really changes, as when the wall clock is set. Measured
    /// afresh each time, it would give one storm a start that differs by a few milliseconds in each summary.
    [[nodiscard]] auto calendar() const noexcept {
        using std::chrono::duration_cast;
        using Wall = std::chrono::system_clock;
        constexpr Ticks tolerance = 20'000'000;  // Twice the longest tick of `CoarseClock`.
        const Ticks present = to_ticks(now());
        const Ticks measured =
            before(duration_cast<std::chrono::nanoseconds>(Wall::now().time_since_epoch()).count(), present);
        if (!within(measured, wall_offset_, tolerance)) wall_offset_ = measured;
        return [this, present, offset = wall_offset_.load()](Time time) {
            // A time that no clock could have given is reported as the present.
            constexpr Ticks century = Ticks{100} * 365 * 24 * 3600 * 1'000'000'000;
            const Ticks plausible = within(present, to_ticks(time), century) ? to_ticks(time) : present;
            const std::chrono::nanoseconds since_epoch{after(plausible, offset)};
            return to_wall(time).value_or(Wall::time_point(duration_cast<Wall::duration>(since_epoch)));
        };
    }

protected:
    ~Parts() = default;

private:
    mutable std::atomic<Ticks> wall_offset_{never};
};

template <class Policy>
class PartsOf final : public Parts {
public:
    explicit PartsOf(Components<Policy> components) : components_(std::move(components)) {
        if constexpr (std::same_as<typename Policy::Normalizer, Masker>)
            machine = &mask::machine_of(components_.normalizer);
        if constexpr (Embedder<E>) default_threshold = E::default_threshold;
        embeds_on_worker = Policy::embed_on_worker;
    }

    [[nodiscard]] Time now() const noexcept override { return components_.clock.now(); }
    [[nodiscard]] std::optional<std::chrono::system_clock::time_point> to_wall(Time time) const noexcept override {
        if constexpr (requires { components_.clock.to_wall(time); }) return components_.clock.to_wall(time);
        return std::nullopt;
    }
    // GCC guesses the type behind `Parts`, and would put the masker's buffer in the frame of each of their callers.
    [[nodiscard, STORMFOLD_NOINLINE]] std::uint64_t fingerprint(std::string_view text) const noexcept override {
        return components_.normalizer.fingerprint(text, components_.hasher);
    }
    [[nodiscard]] std::uint64_t hash(std::string_view normalized) const noexcept override {
        return components_.hasher(normalized);
    }
    [[STORMFOLD_NOINLINE]] void normalize(std::string_view text, std::string& out) const override {
        components_.normalizer.normalize(text, out);
    }
    void display(std::string_view text, std::string& out) const override { components_.normalizer.display(text, out); }

    [[nodiscard]] Vector embed([[maybe_unused]] const Signature& signature) override {
        if constexpr (Embedder<E>) {
            if (auto vector = components_.embedder.embed(signature))
                return std::make_shared<const typename E::Vector>(std::move(*vector));
        }
        return nullptr;
    }
    [[nodiscard]] double similarity([[maybe_unused]] const Vector& first,
                                    [[maybe_unused]] const Vector& second) override {
        if constexpr (Embedder<E>) {
            using Own = const typename E::Vector;
            return components_.embedder.similarity(*static_cast<Own*>(first.get()), *static_cast<Own*>(second.get()));
        }
        return 0;
    }

private:
    using E = typename Policy::Embedder;

    Components<Policy> components_;
};

#ifdef STORMFOLD_COMPILED
extern template class PartsOf<DefaultPolicy>;
#endif

}  // namespace stormfold::inline STORMFOLD_ABI::detail

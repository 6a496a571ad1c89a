#pragma once

#include <stormfold/detail/distinct_tags.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/hash/murmur.hpp>
#include <stormfold/version.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// Tags that are copied and hashed once, for a logger whose tags rarely change.
///
///     const stormfold::TagSet tags{"service:cart", "region:eu"};
///     dedup.check({.text = text, .tag_set = &tags});
///
/// The contents never change, so any number of threads may read one set, and copies share them.
class TagSet {
public:
    TagSet() = default;
    TagSet(std::initializer_list<std::string_view> tags) : TagSet{std::span{tags.begin(), tags.size()}} {}
    explicit TagSet(std::span<const std::string_view> tags) : contents_{std::make_shared<const Contents>(tags)} {}

    /// Equals `tag_context(tags())`.
    [[nodiscard]] std::uint64_t context() const noexcept { return contents_ ? contents_->context : 0; }

    /// The distinct tags, in the order given. They live as long as this set or a copy holds them.
    [[nodiscard]] std::span<const std::string_view> tags() const noexcept {
        return contents_ ? detail::Tags{contents_->tags} : detail::Tags{};
    }

    [[nodiscard]] bool contains(std::string_view tag) const noexcept {
        return contents_ && contents_->texts.contains(tag);
    }

private:
    struct Contents {
        explicit Contents(detail::Tags given) {
            for (const std::string_view tag : given) {
                if (const auto [text, is_new] = texts.emplace(tag); is_new)
                    context ^= Murmur3{}(tags.emplace_back(*text));
            }
        }

        std::uint64_t context = 0;
        std::set<std::string, std::less<>> texts;
        std::vector<std::string_view> tags;
    };

    std::shared_ptr<const Contents> contents_;
};

namespace detail {

/// The context of the union of `set`, which may be null, and `tags`.
[[STORMFOLD_NOINLINE]] inline std::uint64_t tag_context(const TagSet* set, Tags tags) noexcept {
    std::uint64_t context = set != nullptr ? set->context() : 0;
    if (tags.empty()) return context;
    visit_tags(tags, Murmur3{}, [&](std::size_t index, std::uint64_t hash) {
        if (set == nullptr || !set->contains(tags[index])) context ^= hash;
        return index;
    });
    return context;
}

}  // namespace detail

/// A hash of the set of `tags`: the XOR of the Murmur3 hashes of the distinct ones, so 0 for none. Order and repeats
/// do not matter. Allocates nothing up to 512 tags. Mix it with other hashes; an XOR with one could cancel a tag.
[[nodiscard]] inline std::uint64_t tag_context(std::span<const std::string_view> tags) noexcept {
    return tags.size() == 1 ? Murmur3{}(tags.front()) : detail::tag_context(nullptr, tags);
}

/// Moves the first occurrence of each tag to the front, in order, and returns how many there are. The views after
/// them are unspecified. Allocates nothing up to 512 tags.
[[nodiscard]] inline std::size_t remove_repeated_tags(std::span<std::string_view> tags) noexcept {
    std::size_t kept = 0;
    detail::visit_tags(tags, Murmur3{}, [&](std::size_t index, std::uint64_t) {
        tags[kept] = tags[index];
        return kept++;
    });
    return kept;
}

}  // namespace stormfold::inline STORMFOLD_ABI

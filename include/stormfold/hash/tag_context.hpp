#pragma once

#include <stormfold/detail/distinct_tags.hpp>
#include <stormfold/hash/murmur.hpp>
#include <stormfold/version.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

class TagSet;

namespace detail {
inline std::uint64_t tag_context(const TagSet* set, std::span<const std::string_view> tags) noexcept;
}  // namespace detail

/// A hash of the set of `tags`: the XOR of the Murmur3 hashes of the distinct ones, so 0 for none. Order and repeats
/// do not matter. Allocates nothing up to 512 tags. Mix it with other hashes; an XOR with one could cancel a tag.
[[nodiscard]] inline std::uint64_t tag_context(std::span<const std::string_view> tags) noexcept {
    return tags.size() == 1 ? Murmur3{}(tags.front()) : detail::tag_context(nullptr, tags);
}

/// Moves the first occurrence of each tag to the front, in order, and returns how many there are. The views after
/// them are unspecified. Allocates nothing up to 512 tags.
[[nodiscard]] inline std::size_t remove_repeated_tags(std::span<std::string_view> tags) noexcept {
    const char mark = 0;  // A repeat is pointed here, where no tag can be.
    detail::visit_tags(tags, Murmur3{}, [&](std::size_t index, std::uint64_t, bool is_first) {
        if (!is_first) tags[index] = {&mark, 1};
    });
    std::size_t kept = 0;
    for (std::string_view& slot : tags) {
        const std::string_view tag = std::exchange(slot, {});
        if (tag.data() != &mark) tags[kept++] = tag;
    }
    return kept;
}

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

private:
    friend std::uint64_t detail::tag_context(const TagSet* set, std::span<const std::string_view> tags) noexcept;

    struct Contents {
        explicit Contents(detail::Tags given) : tags(given.begin(), given.end()) {
            tags.resize(remove_repeated_tags(tags));
            for (const std::string_view tag : tags) text += tag;
            std::size_t offset = 0;
            for (std::string_view& tag : tags) {
                tag = std::string_view{text}.substr(offset, tag.size());
                offset += tag.size();
                context ^= sorted.emplace_back(Murmur3{}(tag), tag).first;
            }
            std::sort(sorted.data(), sorted.data() + sorted.size());
        }

        [[nodiscard]] bool contains(const detail::HashedTag& tag) const noexcept {
            return std::binary_search(sorted.begin(), sorted.end(), tag);
        }

        std::uint64_t context = 0;
        std::string text;
        std::vector<std::string_view> tags;
        std::vector<detail::HashedTag> sorted;
    };

    std::shared_ptr<const Contents> contents_;
};

/// The context of the union of `set`, which may be null, and `tags`.
inline std::uint64_t detail::tag_context(const TagSet* set, std::span<const std::string_view> tags) noexcept {
    const TagSet::Contents* known = set != nullptr ? set->contents_.get() : nullptr;
    std::uint64_t context = known != nullptr ? known->context : 0;
    if (tags.empty()) return context;
    visit_tags(tags, Murmur3{}, [&](std::size_t index, std::uint64_t hash, bool is_first) {
        if (is_first && (known == nullptr || !known->contains({hash, tags[index]}))) context ^= hash;
    });
    return context;
}

}  // namespace stormfold::inline STORMFOLD_ABI

#pragma once

#include <stormfold/detail/spill/format.hpp>
#include <stormfold/record.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Reads the items of format.hpp from any bytes. After the first fault it is at the end, and gives zeros.
class Items {
public:
    explicit Items(std::string_view bytes) noexcept : rest_(bytes) {}

    [[nodiscard]] bool is_at_end() const noexcept { return rest_.empty(); }
    [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }
    [[nodiscard]] Checksum checksum() const noexcept { return checksum_; }

    bool require(bool condition) noexcept {
        if (!condition) {
            has_failed_ = true;
            rest_ = {};
        }
        return !has_failed_;
    }

    std::uint64_t number() noexcept {
        std::uint64_t value = 0;
        for (unsigned shift = 0; require(shift < 64 && !rest_.empty()); shift += 7) {
            const auto byte = static_cast<unsigned char>(take(1).front());
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte >= 0x80) continue;
            checksum_.add(value);
            return value;
        }
        return 0;
    }

    std::size_t number_up_to(std::size_t most) noexcept {
        const std::uint64_t value = number();
        return require(value <= most) ? static_cast<std::size_t>(value) : 0;
    }

    void append_text(std::string& out) {
        const std::size_t start = out.size();
        const std::size_t head = number_up_to(4 * rest_.size() + 1);
        const std::size_t size = head / 2;
        if (head % 2 == 0) {
            out += take(size);
        } else if (const std::string_view packed = take((size + 1) / 2); !has_failed_) {
            for (std::size_t at = 0; at < size; ++at)
                out += "0123456789abcdef"[static_cast<unsigned char>(packed[at / 2]) >> (at % 2 * 4) & 15];
        }
        checksum_.add(Murmur3{}(std::string_view(out).substr(start)));
    }

    /// Changes `value` by a row's item for a field of this kind.
    void read_value(Kind kind, std::string& value) {
        if (kind >= Kind::number) value.clear();
        if (kind == Kind::text) {
            append_text(value);
            return;
        }
        if (!require(!rest_.empty())) return;
        const std::size_t count = static_cast<unsigned char>(rest_.front()) & 15U;
        if (kind == Kind::number) value.resize(count, '0');
        if (!require(count >= 1 && count <= 8 && count <= value.size())) return;
        const std::string_view bytes = take(count / 2 + 1);
        std::uint64_t item = load_partial(bytes.data(), bytes.size());
        checksum_.add(item);
        const char* const digits = kind == Kind::upper_hex ? "0123456789ABCDEF" : "0123456789abcdef";
        for (std::size_t at = value.size() - count; at < value.size(); ++at) {
            const auto nibble = static_cast<int>((item >>= 4U) & 15U);
            value[at] = kind == Kind::low_nibbles ? static_cast<char>((value[at] & 0xf0) | nibble) : digits[nibble];
        }
    }

private:
    std::string_view take(std::size_t size) noexcept {
        if (!require(size <= rest_.size())) return {};
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }

    std::string_view rest_;
    Checksum checksum_;
    bool has_failed_ = false;
};

/// Goes through the records of one segment. Any bytes are safe, but the records are right only if `verify` says so.
class Decoder {
public:
    struct Example {
        std::uint64_t group = 0;
        Level level = Level::error;
        bool is_original = false;
        std::vector<std::string> tags{};
        std::string text{};
    };

    /// See `Entry::piece`.
    struct Piece {
        std::uint64_t id;
        std::uint64_t offset;
        std::uint64_t total;
    };

    /// The entries must outlive it.
    explicit Decoder(std::string_view entries) noexcept : in_(entries) {}

    /// The checksum of these entries, if they are what `commit` says.
    static std::optional<Checksum> verify(std::string_view entries, std::uint64_t commit) {
        Decoder decoder(entries);
        while (decoder.next()) {
        }
        const Checksum checksum = decoder.in_.checksum();
        if (decoder.in_.has_failed() || checksum.commit(entries.size()) != commit) return std::nullopt;
        return checksum;
    }

    /// Moves to the next record. False at the end.
    bool next() {
        piece_.reset();
        while (!in_.is_at_end()) {
            const std::size_t entry = in_.number_up_to(first_row + max_templates);
            if (entry >= first_row ? read_row(entry - first_row) : read(static_cast<Entry>(entry)))
                return !in_.has_failed();
        }
        return false;
    }

    [[nodiscard]] std::uint64_t turn() const noexcept { return turn_; }
    [[nodiscard]] std::int64_t time() const noexcept { return static_cast<std::int64_t>(time_); }
    /// It has the record's group, level and tags.
    [[nodiscard]] const Example& example() const noexcept { return examples_[example_]; }
    [[nodiscard]] const std::optional<Piece>& piece() const noexcept { return piece_; }

    /// Valid until the next call of any member.
    [[nodiscard]] std::string_view text() {
        if (!row_) return text_;
        const Template& row = templates_[*row_];
        text_.clear();
        for (const Value& value : row.values) text_.append(value.before).append(value.bytes);
        return text_ += row.rest;
    }

private:
    static constexpr auto first_row = static_cast<std::size_t>(Entry::row);

    struct Value {
        std::string before;
        std::string bytes;  // In the last row.
        Kind kind;
    };

    struct Template {
        std::size_t example = 0;
        std::vector<Value> values{};
        std::string rest{};
    };

    /// Whether the entry is a record.
    bool read(Entry entry) {
        if (entry == Entry::example) return read_example();
        if (entry == Entry::edits) return read_edits();
        if (entry == Entry::fields) {
            read_fields();
        } else if (entry == Entry::piece) {
            piece_ = Piece{in_.number(), in_.number(), in_.number()};
        } else if (entry == Entry::turn) {
            turn_ += in_.number();
        } else if (entry == Entry::time) {
            const std::uint64_t zigzag = in_.number();
            time_ += zigzag >> 1U ^ (0 - (zigzag & 1U));
        } else if (in_.require(entry == Entry::reset)) {
            *this = Decoder(in_);
        }
        return false;
    }

    explicit Decoder(const Items& in) noexcept : in_(in) {}

    bool read_example() {
        example_ = examples_.size();
        row_.reset();
        Example& example = examples_.emplace_back();
        example.group = in_.number();
        const std::size_t level = in_.number_up_to(2 * static_cast<std::size_t>(Level::fatal) + 1);
        example.level = static_cast<Level>(level / 2);
        example.is_original = level % 2 != 0;
        for (std::uint64_t tags = in_.number(); tags != 0 && !in_.has_failed(); --tags)
            in_.append_text(example.tags.emplace_back());
        in_.append_text(example.text);
        text_ = example.text;
        return true;
    }

    bool read_edits() {
        example_ = in_.number_up_to(examples_.size());
        row_.reset();
        if (!in_.require(example_ < examples_.size())) return false;
        std::string_view rest = example().text;
        text_.clear();
        while (const std::size_t copied = in_.number_up_to(rest.size() + 1)) {
            text_ += rest.substr(0, copied - 1);
            rest.remove_prefix(copied - 1);
            rest.remove_prefix(in_.number_up_to(rest.size()));
            in_.append_text(text_);
        }
        text_ += rest;
        return true;
    }

    void read_fields() {
        if (!in_.require(!row_ && !examples_.empty() && templates_.size() < max_templates &&
                         text_.size() <= max_template_size))
            return;
        Template& added = templates_.emplace_back(Template{.example = example_});
        std::string_view rest = text_;
        const auto take = [&](std::size_t size) {
            return std::string(std::exchange(rest, rest.substr(size)).substr(0, size));
        };
        for (std::uint64_t count = in_.number(); count != 0 && !in_.has_failed(); --count) {
            std::string before = take(in_.number_up_to(rest.size()));
            const std::size_t field = in_.number_up_to(8 * rest.size() + 7);
            const auto kind = static_cast<Kind>(field % 8);
            if (in_.require(kind <= Kind::text)) added.values.push_back({std::move(before), take(field / 8), kind});
        }
        added.rest = rest;
    }

    bool read_row(std::size_t index) {
        if (!in_.require(index < templates_.size())) return false;
        row_ = index;
        example_ = templates_[index].example;
        for (Value& value : templates_[index].values) in_.read_value(value.kind, value.bytes);
        return true;
    }

    Items in_;
    std::uint64_t turn_ = 0;
    std::uint64_t time_ = 0;
    std::vector<Example> examples_;
    std::vector<Template> templates_;
    std::size_t example_ = 0;
    std::optional<std::size_t> row_;  // The record's template, if it is a row. `text_` is then filled on demand.
    std::optional<Piece> piece_;
    std::string text_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill

#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace cli {

/// A record that was judged before it was known to be complete. Its root cause may be yet to come.
class RecordStart {
public:
    RecordStart(const stormfold::AssembledRecord& record, const stormfold::Decision& decision)
        : record_(record), decision_(decision), bytes_(record.bytes), text_(record.text), source_(record.source) {}

    /// Its views last until this is changed or moved.
    [[nodiscard]] stormfold::AssembledRecord record() const {
        stormfold::AssembledRecord record = record_;
        record.bytes = bytes_;
        record.text = text_;
        record.source = source_;
        return record;
    }

    [[nodiscard]] const stormfold::Decision& decision() const { return decision_; }
    [[nodiscard]] std::size_t size() const { return sizeof *this + bytes_.size() + text_.size(); }

    void append(const stormfold::AssembledRecord& rest) {
        bytes_ += rest.bytes;
        if (!rest.text.empty()) text_.append(record_.partial ? "" : "\n").append(rest.text);
        if (record_.oddity == stormfold::Oddity::none) record_.oddity = rest.oddity;
        record_.may_continue = rest.may_continue;
        record_.partial = rest.partial;
    }

private:
    stormfold::AssembledRecord record_;  // Its views are dead.
    stormfold::Decision decision_;
    std::string bytes_;
    std::string text_;
    std::string source_;
};

/// The starts whose rest may yet come, in bounded memory. The oldest are forgotten first.
class RecordStarts {
public:
    /// The input, and the record's line in it.
    using Key = std::pair<const std::string*, std::uint64_t>;

    void keep(const Key& key, RecordStart start) {
        take(key);
        bytes_ += start.size();
        starts_.emplace(key, std::move(start));
        while (bytes_ > most_bytes) take(starts_.begin()->first);
    }

    std::optional<RecordStart> take(Key key) {
        auto node = starts_.extract(key);
        if (!node) return std::nullopt;
        bytes_ -= node.mapped().size();
        return std::move(node.mapped());
    }

private:
    static constexpr std::size_t most_bytes = 8 << 20;

    std::map<Key, RecordStart> starts_;
    std::size_t bytes_ = 0;
};

}  // namespace cli

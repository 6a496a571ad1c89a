#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>
#include <stormfold/summary.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../origin.hpp"
#include "../row_table.hpp"
#include "forms.hpp"
#include "header.hpp"
#include "stretches.hpp"

namespace cli {

/// The latest suppressed record of each group, whose form, time and origin the group's next summary takes.
///
/// It forgets the groups that have been quiet for longest, so memory is bounded. The summary of such a group takes
/// after the latest record of its source, or of the stream.
class Specimens {
public:
    /// With `keeps_members`, summaries get all the members that never varied, and not only those of a header.
    explicit Specimens(bool keeps_members) : keeps_members_(keeps_members) {}

    void note(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        const std::uint64_t key = row_key(decision.group, record.level, record.source);
        if (decision.verdict != stormfold::Verdict::repeat && decision.verdict != stormfold::Verdict::variant) {
            const auto found = newer_.find(key);
            if (found == newer_.end() || found->second.steady.empty()) return;
            std::vector<std::string_view> parts;
            found->second.steady.narrow(members_of(Specimen::of(record.bytes, record.text, !record.source.empty())),
                                        parts);
            return;
        }
        const Specimen specimen = Specimen::of(record.bytes, record.text, !record.source.empty());
        if (bytes_ > most_bytes) {
            older_ = std::exchange(newer_, {});
            bytes_ = 0;
        }
        if (key != latest_key_ || newer_.empty()) latest_ = &entry(key, specimen, record.source);
        latest_key_ = key;
        Kept& kept = *latest_;
        if (!kept.stretches.are_in(specimen.text)) kept.narrow(specimen);
        bytes_ -= kept.size();
        kept.is_wrapped = specimen.line.data() != specimen.text.data() || specimen.line.size() != specimen.text.size();
        if (kept.is_wrapped) kept.line.assign(specimen.line.begin(), specimen.line.end());
        kept.text.assign(specimen.text.begin(), specimen.text.end());
        bytes_ += kept.size();
    }

    /// Good until the next `note`.
    [[nodiscard]] Specimen of(const stormfold::Summary& summary) const {
        const std::string_view source = summary.tags.empty() ? "" : source_in(summary.tags.front());
        const std::uint64_t key = row_key(summary.fingerprint, summary.level, source);
        for (const Table* table : {&newer_, &older_}) {
            if (const auto found = table->find(key); found != table->end()) return found->second.specimen(true);
        }
        if (newer_.empty()) return {};
        const Kept* stand_in = latest_;
        for (auto other = newer_.begin(); stand_in->source != source && other != newer_.end(); ++other) {
            if (other->second.source == source) stand_in = &other->second;
        }
        return stand_in->specimen(false);
    }

private:
    struct Kept {
        std::vector<char> line;  // Quicker to assign than a string.
        std::vector<char> text;
        std::string source;
        SteadyMembers steady;
        SteadyHeader header;
        Stretches stretches;      ///< Of those two.
        bool is_wrapped = false;  ///< Otherwise `text` is the line too.

        [[nodiscard]] std::size_t size() const { return sizeof *this + line.capacity() + text.capacity(); }
        [[nodiscard]] Specimen specimen(bool is_own) const {
            const std::string_view own(text.data(), text.size());
            return {is_wrapped ? std::string_view(line.data(), line.size()) : own,
                    own,
                    !source.empty(),
                    is_own ? &steady : nullptr,
                    is_own ? &header : nullptr,
                    is_own};
        }

        void narrow(const Specimen& record) {
            std::vector<std::string_view> parts;
            if (!steady.empty()) steady.narrow(members_of(record), parts);
            header.narrow(record.text, parts);
            stretches = Stretches(record.text, std::move(parts));
        }
    };
    using Table = std::unordered_map<std::uint64_t, Kept>;

    Kept& entry(std::uint64_t key, const Specimen& specimen, std::string_view source) {
        const auto [place, is_new] = newer_.try_emplace(key);
        Kept& kept = place->second;
        if (!is_new) return kept;
        kept.source = source;
        const auto old = older_.find(key);
        kept.steady = old != older_.end() ? old->second.steady : SteadyMembers(wanted_members(specimen));
        kept.header = old != older_.end() ? old->second.header : SteadyHeader(plain_header(specimen), keeps_members_);
        bytes_ += kept.size() + 2 * (kept.steady.bytes() + kept.header.bytes());  // With their stretches.
        return kept;
    }

    [[nodiscard]] std::vector<stormfold::RecordMember> wanted_members(const Specimen& specimen) const {
        std::vector<stormfold::RecordMember> members = members_of(specimen);
        if (!keeps_members_) std::erase_if(members, std::not_fn(is_header));
        return members;
    }

    static std::string plain_header(const Specimen& specimen) {
        return specimen.text.starts_with('{') ? "" : header_of(specimen.text).text;
    }

    /// Of each table.
    static constexpr std::size_t most_bytes = 16 << 20;

    bool keeps_members_;
    Table newer_;
    Table older_;
    std::size_t bytes_ = 0;   // Of `newer_`.
    Kept* latest_ = nullptr;  // In `newer_`, unless that is empty.
    std::uint64_t latest_key_ = 0;
};

}  // namespace cli

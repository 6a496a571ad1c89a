#pragma once

#include <stormfold/detail/engine/spill_hook.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/spill/field.hpp>
#include <stormfold/detail/spill/ring.hpp>
#include <stormfold/hash/tag_context.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Writes records into one segment after another. Not thread-safe; never allocates.
///
/// A record whose stencil has a template in the segment is a row. Any other is the edits of an example that it
/// resembles, or else a new example, and then becomes its stencil's template. One that no segment could hold is cut
/// into pieces.
class Writer {
public:
    /// Leaves the tables as they are, so that an idle writer's are not resident.
    explicit Writer(Ring& ring) noexcept : ring_(ring) {}

    /// `time` is on the wall clock. False if the record is too large for the ring.
    bool write(const Suppressed& suppressed, Ticks time) noexcept {
        const Key key = key_of(suppressed);
        if (key.stencil == 0 || segment_ == nullptr) return write_otherwise(suppressed, time);
        const Template& known = slot_of(key);
        const std::size_t most = known.most + (known.has_text ? suppressed.record.text.size() : 0);
        if (known.key.stencil == 0 || room() < most) [[unlikely]] {
            return write_otherwise(suppressed, time);
        }
        const std::span fields(&fields_[known.first_field], known.field_count);
        prefetch(fields);
        Encoder out = start_record(time);
        out.entry(Entry::row, known.number);
        write_row(out, fields, *suppressed.fit, suppressed.record.text);
        commit(out);
        return true;
    }

private:
    /// For what a record's entry needs besides its texts and its fields: a reset, a turn, a time and some numbers.
    static constexpr std::size_t overhead = 10 * Encoder::longest_number + Encoder::slack;

    /// What the rows of one template share.
    struct Key {
        std::uint64_t stencil;  ///< 0 for a record that cannot be a row.
        std::uint64_t group;
        std::uint64_t ending;  ///< What its `original` has after its text, and a bit above that. 0 with no `original`.

        bool operator==(const Key&) const = default;
    };

    struct Template {
        Key key;
        std::uint16_t most;  ///< Bytes of a row, without those of its texts.
        std::uint16_t first_field;
        std::uint16_t field_count;
        std::uint16_t number : 15;
        std::uint16_t has_text : 1;
    };

    struct Example {
        std::uint64_t label;  ///< A hash of its group, level and tags.
        const char* text;     ///< In the segment. Null while the slot is free.
        std::uint32_t size;
        std::uint32_t number;
    };

    static Key key_of(const Suppressed& suppressed) noexcept {
        if (suppressed.fit == nullptr) return {};
        const Record& record = suppressed.record;
        stencil::Stencil& stencil = *suppressed.fit->stencil;
        if (stencil.identity == 0) stencil.identity = identify(stencil);
        Key key{stencil.identity, suppressed.group, 0};
        if (!record.original) return key;
        const std::string_view original = *record.original;
        const std::size_t more = original.size() - record.text.size();
        if (more >= 8 || (original.data() != record.text.data() && !original.starts_with(record.text))) return {};
        key.ending = load_partial(original.data() + record.text.size(), more) | std::uint64_t{1} << (8 * more);
        return key;
    }

    /// The template of this key, or the free slot that it would take.
    Template& slot_of(const Key& key) noexcept {
        auto slot = static_cast<std::size_t>((key.stencil ^ key.group) >> 32U) % templates_.size();
        while (templates_[slot].key != key && templates_[slot].key.stencil != 0) slot = (slot + 1) % templates_.size();
        return templates_[slot];
    }

    [[nodiscard]] std::size_t room() const noexcept { return static_cast<std::size_t>(limit_ - end_.at); }

    Encoder start_record(Ticks time) noexcept {
        Encoder out = end_;
        if (ring_.turn() != turn_) {
            const std::uint64_t before = std::exchange(turn_, ring_.next_turn());
            segment_->header->last.store(seal(turn_), std::memory_order_relaxed);
            out.entry(Entry::turn);
            out.number(turn_ - before);
        }
        if (time != time_) {
            const std::uint64_t step = static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(time_);
            time_ = time;
            out.entry(Entry::time);
            out.number(step << 1U ^ (0 - (step >> 63U)));
        }
        return out;
    }

    void commit(const Encoder& out) noexcept {
        end_ = out;
        const auto size = static_cast<std::size_t>(out.at - segment_->entries);
        segment_->header->commit.store(out.checksum.commit(size), std::memory_order_release);
        if (out.at >= touched_) [[unlikely]] {
            touch_pages();
        }
    }

    /// The first store into a page runs much of the file system's code, which is cold unless another has just done so.
    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] void touch_pages() noexcept {
        constexpr std::size_t page = 4096;
        const std::size_t size = (std::min)(room(), 16 * page);
        for (std::size_t at = 0; at < size; at += page) end_.at[at] = 0;
        touched_ = end_.at + size;
    }

    static std::array<Tags, 2> tags_of(const Record& record) noexcept {
        return {record.tags, record.tag_set != nullptr ? record.tag_set->tags() : Tags{}};
    }

    [[STORMFOLD_NOINLINE]] bool write_otherwise(const Suppressed& suppressed, Ticks time) noexcept {
        const std::string_view text = suppressed.record.original.value_or(suppressed.record.text);
        std::size_t extra = overhead;
        for (const Tags some : tags_of(suppressed.record)) {
            for (const std::string_view tag : some) extra += Encoder::longest_number + tag.size();
        }
        if (extra + text.size() <= ring_.capacity()) {
            const Key key = key_of(suppressed);
            make_room(extra + text.size(), key);
            write_text(start_record(time), suppressed, text);
            if (key.stencil != 0) add_template(suppressed, key);
            return true;
        }
        // Two pieces fill a segment.
        const std::size_t step = ring_.capacity() / 2 - (std::min)(extra, ring_.capacity() / 2);
        if (text.size() > 2 * (ring_.half() - 1) * step || text.empty()) return false;
        const std::uint64_t id = ring_.next_turn();
        for (std::size_t done = 0; done < text.size(); done += step) {
            const std::string_view piece = text.substr(done, step);
            make_room(extra + piece.size(), {});
            Encoder out = start_record(time);
            out.entry(Entry::piece);
            for (const std::uint64_t number : {id, std::uint64_t{done}, std::uint64_t{text.size()}}) out.number(number);
            write_text(out, suppressed, piece);
        }
        return true;
    }

    /// Afterwards there is room for that many bytes, and for a template.
    void make_room(std::size_t most, const Key& key) noexcept {
        // A template that exists has brought its record here for want of room. Before the first segment there is no
        // room, so the table is not read until `reset` has filled it.
        if (room() < most || (key.stencil != 0 && slot_of(key).key.stencil != 0)) {
            if (segment_ != nullptr) Ring::release(*segment_, end_, turn_);
            segment_ = &ring_.claim(most);
            end_ = {segment_->entries + segment_->used, segment_->checksum};
            touched_ = end_.at;
            limit_ = segment_->entries + ring_.capacity();
            reset();
        } else if (template_count_ == max_templates || field_count_ > fields_.size() - most_fields) {
            reset();
        }
    }

    /// As edits or as an example. `text` is what is kept of the record, or a piece of that.
    void write_text(Encoder out, const Suppressed& suppressed, std::string_view text) noexcept {
        const Record& record = suppressed.record;
        const std::array tags = tags_of(record);
        const std::uint64_t label = mix(mix(suppressed.group, suppressed.context), record.original ? 1 : 0);
        // The example with the same masked text is the closest, and the group's latest may be close enough.
        Example& same = examples_[mix(label, suppressed.fingerprint) % examples_.size()];
        Example& latest = examples_[label % examples_.size()];
        if (!write_edits(out, same, label, text, text.size() / 2) &&
            !write_edits(out, latest, label, text, text.size() / 4)) {
            out.entry(Entry::example);
            out.number(suppressed.group);
            out.number(2 * static_cast<std::uint64_t>((std::min)(record.level, Level::fatal)) +
                       (record.original ? 1 : 0));
            out.number(tags[0].size() + tags[1].size());
            for (const Tags some : tags) {
                for (const std::string_view tag : some) out.text(tag);
            }
            const char* const copy = out.unpacked_text(text);
            same = latest = {label, copy, static_cast<std::uint32_t>(text.size()), example_count_++};
        }
        commit(out);
    }

    static bool write_edits(Encoder& out, const Example& example, std::uint64_t label, std::string_view text,
                            std::size_t most) noexcept {
        if (example.text == nullptr || example.label != label) return false;
        Encoder edited = out;
        edited.entry(Entry::edits);
        edited.number(example.number);
        if (!edited.edits({example.text, example.size}, text, most)) return false;
        out = edited;
        return true;
    }

    void add_template(const Suppressed& suppressed, const Key& key) noexcept {
        static_assert(stencil::max_record_size + 8 <= max_template_size);
        const auto fields =
            find_fields(*suppressed.fit, suppressed.record.text, std::span(fields_).subspan(field_count_, most_fields));
        if (!fields || room() < overhead + fields->size() * Encoder::longest_number) return;
        Encoder out = end_;
        out.entry(Entry::fields);
        write_fields(out, *fields, *suppressed.fit, suppressed.record.text);
        commit(out);

        Template& added = slot_of(key);
        added.key = key;
        added.most = static_cast<std::uint16_t>(overhead + fields->size() * Encoder::longest_digits);
        added.first_field = static_cast<std::uint16_t>(field_count_);
        added.field_count = static_cast<std::uint16_t>(fields->size());
        added.number = template_count_++ & 0x7fffU;
        added.has_text =
            std::any_of(fields->begin(), fields->end(), [](const Field& field) { return field.kind == Kind::text; });
        field_count_ += fields->size();
    }

    /// The entry is committed with the record that follows it.
    void reset() noexcept {
        templates_.fill({});
        examples_.fill({});
        field_count_ = template_count_ = example_count_ = 0;
        turn_ = ring_.next_turn();
        time_ = 0;
        segment_->header->last.store(seal(turn_), std::memory_order_relaxed);
        end_.entry(Entry::reset);
        end_.entry(Entry::turn);
        end_.number(turn_);
    }

    static constexpr std::size_t most_fields = 1024;  // Of one template.

    Ring& ring_;
    Ring::Segment* segment_ = nullptr;
    Encoder end_;  // Of the segment's entries.
    char* limit_ = nullptr;
    char* touched_ = nullptr;
    std::uint64_t turn_ = 0;  // These two are those of the segment's last record.
    Ticks time_ = 0;
    std::size_t field_count_ = 0;
    std::uint32_t template_count_ = 0;
    std::uint32_t example_count_ = 0;
    std::array<Template, 2 * max_templates> templates_;
    std::array<Example, 1024> examples_;
    std::array<Field, 8 * most_fields> fields_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill

#pragma once

#include <stormfold/detail/sinks/boost_attributes.hpp>
#include <stormfold/sinks/gate.hpp>

#include <boost/log/attributes/attribute_set.hpp>
#include <boost/log/attributes/attribute_value_impl.hpp>
#include <boost/log/attributes/value_extraction.hpp>
#include <boost/log/core.hpp>
#include <boost/log/sinks/sync_frontend.hpp>
#include <boost/log/trivial.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// A `boost::log::sinks::synchronous_sink` that folds storms, before they are formatted and without its lock.
///
///     auto sink = boost::make_shared<stormfold::BoostLogSink<text_file_backend>>(backend);
///     boost::log::core::get()->add_sink(sink);
///
/// `Channel` stands for the logger's name, and `File` and `Line` for the call site. A summary goes through the sink's
/// formatter as a record with the core's global attributes and its storm's `Severity`, `Channel` and
/// `context_keys`. If the formatter throws, the summary is written bare. A backend must not keep it after `consume`.
template <class Backend, class Policy = DefaultPolicy>
class BoostLogSink final : public boost::log::sinks::synchronous_sink<Backend> {
    using Base = boost::log::sinks::synchronous_sink<Backend>;

public:
    using LevelReader = std::function<Level(const boost::log::record_view&)>;

    explicit BoostLogSink(const boost::shared_ptr<Backend>& backend, Options options = {}, AdapterOptions adapter = {},
                          Components<Policy> components = {})
        : Base(backend),
          context_(detail::take_context_keys(adapter)),
          gate_([this](const SummaryLine& line) { write_summary(line); }, std::move(options), std::move(adapter),
                std::move(components)) {}

    /// For a `Severity` that is not a `trivial::severity_level`, which otherwise counts as info. Set it before logging.
    void set_level_reader(LevelReader reader) { read_level_ = std::move(reader); }

    void consume(const boost::log::record_view& record) override {
        const Level level = read_level_ ? read_level_(record) : trivial_level(record);
        if (context_.empty()) {
            submit(record, level, {}, false);
        } else {
            submit_with_context(record, level);
        }
    }

    /// The core offers a refused record again, which would count it twice.
    bool try_consume(const boost::log::record_view& record) override {
        consume(record);
        return true;
    }

    /// Writes every pending summary, then flushes the backend.
    void flush() override {
        gate_.deduplicator().flush();
        Base::flush();
    }

    [[nodiscard]] Gate<Policy>& gate() noexcept { return gate_; }

private:
    struct Severity {
        std::atomic<bool> known{false};
        boost::log::attribute_value value;
    };

    static_assert(boost::log::trivial::trace == static_cast<int>(Level::trace) &&
                  boost::log::trivial::fatal == static_cast<int>(Level::fatal));

    static boost::log::attribute_value make_value(std::string_view text) {
        return boost::log::attributes::make_attribute_value(std::string(text));
    }

    [[nodiscard]] Level trivial_level(const boost::log::record_view& record) const {
        const auto severity = boost::log::extract<boost::log::trivial::severity_level>(severity_name_, record);
        return severity ? static_cast<Level>((std::min)(*severity, boost::log::trivial::fatal)) : Level::info;
    }

    [[nodiscard]] CallSite call_site(const boost::log::record_view& record) {
        CallSite site;
        const auto read_file = [&](const auto& file) {
            file_.note_type_of(file);
            site.file = file;
        };
        const auto read_line = [&](auto line) {
            line_.note_type_of(line);
            site.line = static_cast<int>(line);
        };
        if (detail::visit_text(file_.name, record, read_file)) detail::visit_integer(line_.name, record, read_line);
        return site;
    }

    void submit(const boost::log::record_view& record, Level level, std::span<const std::string_view> tags,
                bool bypass) {
        const auto message = boost::log::extract<std::string>(message_name_, record);
        const auto channel = boost::log::extract<std::string>(channel_name_, record);
        const std::string_view original = message ? std::string_view(*message) : "";
        const bool foldable = !bypass && message && prepare_summaries(level, record);
        gate_.submit({.text = original, .level = level, .tags = tags, .bypass = !foldable},
                     channel ? std::string_view(*channel) : "", call_site(record), [&](std::string_view text) {
                         Base::consume(text.data() == original.data() ? record : with_message(record, text));
                     });
    }

    /// A record whose context cannot be read passes, since it could be any tenant's.
    void submit_with_context(const boost::log::record_view& record, Level level) {
        detail::TagList tags;
        bool tagged = false;
        detail::completes([&] { tagged = context_.add_tags(record, tags); });
        submit(record, level, tags.tags(), !tagged);
    }

    /// A copy with another message, or the record itself if the core's filters now refuse one.
    boost::log::record_view with_message(const boost::log::record_view& record, std::string_view text) const {
        boost::log::attribute_value_set values;
        values.insert(message_name_, make_value(text));
        values.insert(record.attribute_values().begin(), record.attribute_values().end());
        boost::log::record copy = boost::log::core::get()->open_record(values);
        return copy ? copy.lock() : record;
    }

    /// Only the core makes records, and it is locked while it flushes or drops a sink: just when summaries are due.
    /// So what they need from it is taken with the first record of each level. Says whether that has succeeded.
    bool prepare_summaries(Level level, const boost::log::record_view& record) {
        Severity& severity = severities_.at(static_cast<std::size_t>(level));
        if (severity.known.load(std::memory_order_acquire)) return true;
        const boost::log::core_ptr core = boost::log::core::get();
        boost::log::record spare = core->open_record(record.attribute_values());
        if (!spare) return false;
        boost::log::attribute_set globals = core->get_global_attributes();

        const auto lock = this->locked_backend();
        spare_ = spare.lock();
        globals_ = std::move(globals);
        severity.value = record[severity_name_];
        severity.value.detach_from_thread();
        severity.known.store(true, std::memory_order_release);
        return true;
    }

    void write_summary(const SummaryLine& line) {
        const auto lock = this->locked_backend();
        boost::log::attribute_value_set own;
        own.insert(message_name_, make_value(line.text));
        if (!line.logger.empty()) own.insert(channel_name_, make_value(line.logger));
        if (const auto& severity = severities_.at(static_cast<std::size_t>(line.level)).value) {
            own.insert(severity_name_, severity);
        }
        const std::string file(line.site.file);
        const std::string line_number = std::to_string(line.site.line);
        if (!file.empty()) file_.add_value(file, own);
        if (line.site.line != 0) line_.add_value(line_number, own);
        context_.add_values(line.tags, own);
        const boost::log::attribute_set no_thread_attributes;
        boost::log::attribute_value_set values(own, no_thread_attributes, globals_);
        values.freeze();
        // No one else holds the spare record, and its values are not themselves const.
        const_cast<boost::log::attribute_value_set&>(spare_.attribute_values()).swap(values);
        if constexpr (requires { typename Base::formatter_type; }) {
            write_formatted(*lock, line.text);
        } else {
            Base::consume(spare_);
        }
        Base::flush();
    }

    /// What `Base::consume` does, except that the text is not lost with a formatter that needs an attribute which only
    /// single records have, such as a request id.
    void write_formatted(Backend& backend, std::string_view bare) {
        using Stream = typename Base::stream_type;
        const auto format = [&](const auto& formatter) {
            typename Base::string_type text;
            Stream stream(text);
            stream.imbue(this->getloc());
            formatter(spare_, stream);
            stream.flush();
            return text;
        };
        typename Base::string_type text;
        if (!detail::completes([&] { text = format(copy_under_lock(this->formatter())); })) {
            text = format([&](const boost::log::record_view&, Stream& stream) { stream << std::string(bare); });
        }
        try {
            backend.consume(spare_, text);
        } catch (...) {
            const auto handler = copy_under_lock(this->exception_handler());
            if (handler.empty()) throw;
            handler();
        }
    }

    template <class Setting>
    Setting copy_under_lock(const Setting& setting) const {
        const std::shared_lock lock(this->frontend_mutex());
        return setting;
    }

    // Making a name takes a global lock, so each is made once.
    boost::log::attribute_name message_name_{"Message"};
    boost::log::attribute_name channel_name_{"Channel"};
    boost::log::attribute_name severity_name_{"Severity"};
    detail::TypedAttribute file_{"File"};
    detail::TypedAttribute line_{"Line"};
    detail::ContextAttributes context_;
    LevelReader read_level_;

    // Changed under the backend's lock, which is recursive.
    std::array<Severity, static_cast<std::size_t>(Level::fatal) + 1> severities_;
    boost::log::record_view spare_;
    boost::log::attribute_set globals_;

    Gate<Policy> gate_;
};

}  // namespace stormfold::inline STORMFOLD_ABI

#pragma once

#include <stormfold/detail/sinks/emitters.hpp>
#include <stormfold/detail/sinks/tag_list.hpp>

#include <boost/log/attributes/attribute_name.hpp>
#include <boost/log/attributes/attribute_value_impl.hpp>
#include <boost/log/attributes/attribute_value_set.hpp>
#include <boost/log/attributes/value_visitation.hpp>
#include <boost/log/core/record_view.hpp>
#include <boost/mpl/vector.hpp>

#include <atomic>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Calls `visit(text)` if the record has this attribute as a narrow string, and says whether it has.
template <class Visit>
bool visit_text(const boost::log::attribute_name& name, const boost::log::record_view& record, const Visit& visit) {
    using Types = boost::mpl::vector<std::string, std::string_view, const char*>;
    return static_cast<bool>(boost::log::visit<Types>(name, record, [&]<class Text>(const Text& text) {
        if constexpr (std::is_pointer_v<Text>) {
            visit(text != nullptr ? text : static_cast<const char*>(""));
        } else {
            visit(text);
        }
    }));
}

/// Calls `visit(number)` if the record has this attribute as an integer, and says whether it has.
template <class Visit>
bool visit_integer(const boost::log::attribute_name& name, const boost::log::record_view& record, const Visit& visit) {
    using Types = boost::mpl::vector<int, unsigned, long, unsigned long, long long, unsigned long long>;
    return static_cast<bool>(boost::log::visit<Types>(name, record, visit));
}

/// An attribute's value from the text of its tag, which must end in a null character and outlive the value.
template <class Value>
boost::log::attribute_value value_from_tag(std::string_view text) {
    Value value{};
    if constexpr (std::is_integral_v<Value>) {
        std::from_chars(text.data(), text.data() + text.size(), value);
    } else if constexpr (std::is_pointer_v<Value>) {
        value = text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    } else {
        value = text;
    }
    return boost::log::attributes::make_attribute_value(std::move(value));
}

/// An attribute that a summary gets back from its text, in the type that records last had, since a formatter asks by
/// type.
class TypedAttribute {
public:
    explicit TypedAttribute(const std::string& given) : key(given), name(given) {}

    template <class Value>
    void note_type_of(const Value& /*value*/) noexcept {
        const auto make_value = &value_from_tag<Value>;
        if (make_value_.load() != make_value) make_value_.store(make_value);
    }

    /// `text` must end in a null character, and outlive `values`.
    void add_value(std::string_view text, boost::log::attribute_value_set& values) const {
        values.insert(name, make_value_.load()(text));
    }

    const std::string key;  ///< Asking `name` for its text takes a global lock.
    const boost::log::attribute_name name;

private:
    std::atomic<boost::log::attribute_value (*)(std::string_view)> make_value_{&value_from_tag<std::string>};
};

/// The attributes that the host has named as tags.
class ContextAttributes {
public:
    explicit ContextAttributes(const std::vector<std::string>& keys) : attributes_(keys.begin(), keys.end()) {}

    [[nodiscard]] bool empty() const noexcept { return attributes_.empty(); }

    /// Adds `key:value` for each that the record has. False if one is neither a string nor an integer.
    bool add_tags(const boost::log::record_view& record, TagList& tags) {
        for (TypedAttribute& attribute : attributes_) {
            if (record.attribute_values().count(attribute.name) == 0) continue;
            const auto add = [&]<class Value>(const Value& value) {
                if constexpr (std::is_integral_v<Value>) {
                    tags.add_joined({attribute.key, ":", Decimal(value).text()});
                } else {
                    tags.add_joined({attribute.key, ":", value});
                }
                attribute.note_type_of(value);
            };
            if (!visit_text(attribute.name, record, add) && !visit_integer(attribute.name, record, add)) return false;
        }
        return true;
    }

    /// Turns a summary's tags back into attributes.
    void add_values(std::span<const std::string> tags, boost::log::attribute_value_set& values) const {
        for (const TypedAttribute& attribute : attributes_) {
            if (const auto text = find_tag(tags, attribute.key)) attribute.add_value(*text, values);
        }
    }

private:
    std::vector<TypedAttribute> attributes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail

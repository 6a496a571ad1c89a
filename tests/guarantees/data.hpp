#pragma once

// Random text that is the same for a seed with every compiler and library. The operands of `+` are evaluated in any
// order, so an expression that draws twice uses `join`.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace guarantees {

inline std::string join(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
}

class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::size_t below(std::size_t end) { return static_cast<std::size_t>(engine_() % end); }
    std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
    std::string number(std::size_t least, std::size_t most) { return std::to_string(between(least, most)); }

    /// One of the words of a list that has a space after each.
    std::string one_of(std::string_view list) {
        const std::size_t space = list.find(' ', below(list.size()));
        const std::size_t begin = list.rfind(' ', space - 1) + 1;
        return std::string(list.substr(begin, space - begin));
    }

    /// The alphabet's characters each have `width` bytes.
    std::string characters(std::string_view alphabet, std::size_t least, std::size_t most, std::size_t width = 1) {
        std::string text;
        for (std::size_t left = between(least, most); left > 0; --left)
            text += alphabet.substr(below(alphabet.size() / width) * width, width);
        return text;
    }

    /// A word that can be spoken, and that no word list has.
    std::string name() {
        std::string text;
        for (std::size_t left = between(3, 4); left > 0; --left)
            text += join({characters("bdghjklmnprstvwz", 1, 1), characters("aeiou", 1, 1)});
        return text;
    }

    std::string names(std::size_t least, std::size_t most, std::string_view separator) {
        std::string text = name();
        for (std::size_t left = between(least, most); left > 1; --left) text.append(separator).append(name());
        return text;
    }

    std::string hex(std::size_t size) { return characters("0123456789abcdef", size, size); }
    std::string address() { return join({"10.", number(0, 255), ".", number(0, 255), ".", number(1, 254)}); }

private:
    std::mt19937_64 engine_;
};

/// Gives what one record has at one position.
using Source = std::function<std::string(Random&)>;

/// Data that the masker hides, so that a storm of it is one group from its first record.
inline Source masked_data(Random& random) {
    static const std::vector<Source> sources{
        [](Random& r) { return r.number(10'000, 99'999'999); },
        [](Random& r) { return r.number(100, 999) + "ms"; },
        [](Random& r) { return "0x" + r.hex(12); },
        [](Random& r) { return join({r.address(), ":", r.number(32'768, 60'999)}); },
    };
    return sources[random.below(sources.size())];
}

/// Data that only a storm's own records show to be data.
inline Source word_data(Random& random) {
    static constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static const std::vector<Source> sources{
        [](Random& r) { return r.name(); },
        [](Random& r) { return join({r.name(), ".", r.name(), "@example.org"}); },
        [](Random& r) { return "/" + r.names(1, 5, "/"); },
        [](Random& r) { return join({"https://", r.name(), ".example.org/", r.names(1, 3, "/"), "?q=", r.name()}); },
        [](Random& r) { return r.characters(base64, 18, 43) + "="; },
        [](Random& r) { return r.characters("abcdefghijklmnopqrstuvwxyz0123456789", 5, 12); },
        [](Random& r) { return "'" + r.names(1, 5, " ") + "'"; },
        [](Random& r) { return r.names(1, 3, " "); },
        [](Random& r) { return "[" + r.names(1, 4, ", ") + "]"; },
        [](Random& r) { return join({r.one_of("web db cache queue edge "), "-", r.name(), "-", r.number(0, 99)}); },
        [](Random& r) { return r.characters("赵钱孙周吴郑冯褚卫蒋沈韩朱秦许何吕施孔曹华金魏陶姜", 2, 3, 3); },
        [](Random& r) { return r.characters("김이박최정강조윤장임민서준지현우영수", 3, 3, 3); },
    };
    return sources[random.below(sources.size())];
}

/// A field that takes one of three values at random.
inline Source few_values(Random& random) {
    static const std::vector<std::string> lists{"GET PUT POST ", "200 404 503 ",     "red green blue ",
                                                "eu us asia ",   "true false null ", "timeout refused reset "};
    const std::string list = random.below(3) == 0 ? random.names(3, 3, " ") + " " : lists[random.below(lists.size())];
    return [list](Random& r) { return r.one_of(list); };
}

}  // namespace guarantees

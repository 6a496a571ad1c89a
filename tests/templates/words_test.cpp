#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/words/table.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace words_test {

using namespace stormfold::detail;
using words::Roles;
using words::word_table;

std::map<std::string, Roles> listed_words() {
    std::map<std::string, Roles> listed;
    words::for_each_word(~Roles{0}, [&](std::string_view word, Roles roles) {
        CAPTURE(word);
        Roles& known = listed[std::string{word}];
        REQUIRE((known & roles) == 0);  // No word is given a role twice.
        known |= roles;
    });
    return listed;
}

TEST_CASE("a word has the roles of all its lists, in either case") {
    for (const auto& [word, roles] : listed_words()) {
        CAPTURE(word);
        REQUIRE((!word.empty() && std::all_of(word.begin(), word.end(), is_lower)));
        REQUIRE(word.size() <= mask::longest_word);
        REQUIRE(word_table.roles(word) == roles);
        std::string capitals = word;
        for (char& letter : capitals) letter = static_cast<char>(letter - 'a' + 'A');
        REQUIRE(word_table.roles(capitals) == roles);
    }
}

TEST_CASE("a word that is one byte away from a known one has no role") {
    const auto listed = listed_words();
    const auto is_right = [&](const std::string& word) { return listed.contains(word) || word_table.roles(word) == 0; };
    for (const auto& [word, roles] : listed) {
        bool right = is_right(word.substr(1)) && is_right(word.substr(0, word.size() - 1));
        for (const char byte : std::string_view{"aeqsz7_\xe5"}) {
            right = right && is_right(word + byte) && is_right(byte + word);
            for (std::size_t at = 0; at < word.size() && word.size() <= 16; ++at)
                right = right && is_right(std::string{word}.replace(at, 1, 1, byte));
        }
        CAPTURE(word);
        REQUIRE(right);
    }
    CHECK(word_table.roles({}) == 0);
}

TEST_CASE("the masker does not know the words of other rules") {
    CHECK(word_table.roles("broken") == words::in_message::outcome);
    CHECK(mask::roles_of(mask::Text{"broken"}, {0, 6}) == 0);
    CHECK(mask::roles_of(mask::Text{"errno"}, {0, 5}) == mask::role::code);
}

}  // namespace words_test

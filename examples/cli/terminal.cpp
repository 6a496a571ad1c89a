#include "terminal.hpp"

#include <stormfold/text.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <cwchar>

namespace cli {
namespace {

/// By the C library's tables for UTF-8, whatever the user's locale. Without them, one column for each character.
std::size_t columns_of(char32_t character) {
    if (character < 0x300) return 1;
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (utf8 == nullptr) return 1;
    const locale_t previous = uselocale(utf8);
    const int columns = wcwidth(static_cast<wchar_t>(character));
    uselocale(previous);
    return columns < 0 ? 1 : static_cast<std::size_t>(columns);
}

/// Takes the first character off `text`, and returns its columns.
std::size_t take_columns(std::string_view& text) { return columns_of(stormfold::take_character(text)); }

std::string_view environment(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace

std::size_t columns_of(std::string_view text) {
    std::size_t columns = 0;
    while (!text.empty()) columns += take_columns(text);
    return columns;
}

std::string shorten(std::string_view text, std::size_t columns) {
    if (text.size() <= columns || columns_of(text) <= columns) return std::string(text);
    if (columns == 0) return {};
    std::size_t size = 0;
    std::string_view rest = text;
    for (std::size_t used = take_columns(rest); used < columns; used += take_columns(rest)) {
        size = text.size() - rest.size();
    }
    return std::string(text.substr(0, size)) + "…";
}

Terminal Terminal::of_standard_output() {
    Terminal terminal;
    if (isatty(STDOUT_FILENO) != 0) {
        winsize size{};
        terminal.columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
        terminal.has_colour = environment("NO_COLOR").empty() && environment("TERM") != "dumb";
    }
    if (const long columns = std::strtol(std::string(environment("COLUMNS")).c_str(), nullptr, 10); columns > 0)
        terminal.columns = static_cast<std::size_t>(columns);
    return terminal;
}

}  // namespace cli

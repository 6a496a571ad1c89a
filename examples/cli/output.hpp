#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "destination.hpp"

namespace cli {

/// Buffers what one pipeline writes. It blocks and throws as its `Destination` does.
class Output {
public:
    explicit Output(Destination& destination) : destination_(destination) {}

    void write(std::string_view bytes) {
        buffer_ += bytes;
        if (buffer_.size() >= buffer_size) flush();
    }

    void write_line(std::string_view text, char terminator = '\n') {
        buffer_ += text;
        write({&terminator, 1});
    }

    void flush() {
        if (!buffer_.empty()) destination_.write(buffer_, this);
        buffer_.clear();
    }

    void tend() { destination_.tend(); }

private:
    static constexpr std::size_t buffer_size = 65'536;

    Destination& destination_;
    std::string buffer_;
};

}  // namespace cli

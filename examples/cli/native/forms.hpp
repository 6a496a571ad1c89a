#pragma once

#include <stormfold/redactor.hpp>
#include <stormfold/summary.hpp>

#include <string>
#include <string_view>

namespace cli {

/// The parts of a record that show its form.
struct Specimen {
    std::string_view line{};  ///< One of its lines as it came, with any wrapper and no line end.
    std::string_view text{};  ///< What the wrapper holds: the first line, or all of a JSON object.
    bool has_source = false;  ///< The assembler found a wrapper that names one.

    static Specimen of(std::string_view bytes, std::string_view unwrapped, bool has_source);
};

/// What a parser of the record's format is called, such as "JSON" or "syslog". Empty if a line of text suits it.
std::string_view format_name(const Specimen& specimen);

/// The summary as one valid record of the specimen's stream, with no line end. It copies the specimen's time, level,
/// host and source, but no field that holds a secret.
std::string in_form_of(const Specimen& specimen, const stormfold::Summary& summary, const stormfold::Redactor& secrets);

}  // namespace cli

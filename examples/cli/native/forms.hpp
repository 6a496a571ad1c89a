#pragma once

#include <stormfold/redactor.hpp>
#include <stormfold/summary.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "steady_header.hpp"
#include "steady_members.hpp"

namespace cli {

/// The parts of a record that show its form.
struct Specimen {
    std::string_view line{};                ///< One of its lines as it came, with any wrapper and no line end.
    std::string_view text{};                ///< What the wrapper holds: the first line, or all of a JSON object.
    bool has_source = false;                ///< The assembler found a wrapper that names one.
    const SteadyMembers* steady = nullptr;  ///< Of the records that the summary counts, if they are known.
    const SteadyHeader* header = nullptr;   ///< The same, for plain records.
    bool is_last = false;                   ///< It is the last of those records.

    static Specimen of(std::string_view bytes, std::string_view unwrapped, bool has_source);
};

/// Those of a JSON or logfmt record. None for any other.
std::vector<stormfold::RecordMember> members_of(const Specimen& specimen);

/// Whether the field may say when, how gravely, where or by what a record was logged. Many of these keys, such as
/// `name` and `source`, hold a request's data in other logs.
bool is_header(const stormfold::RecordMember& field);

/// The summary as one valid record of the specimen's stream, with no line end. It copies the specimen's time, level
/// and host, and the members that never varied, but nothing that holds a secret.
std::string in_form_of(const Specimen& specimen, const stormfold::Summary& summary, const stormfold::Redactor& secrets);

}  // namespace cli

// minilm-renames MODEL [FILE]: how well each embedder, and each choice of text, tells a renamed function from another.
//
// An embedder decides only between traces that pass the hard checks yet name different functions. Real logs hold few
// such pairs, so they are made here from labelled traces: the test fixtures, or FILE's lines of {"fault", "text"}.
// A fault is paired with itself after an edit of its function's name, and with each other fault of its program, as if
// the two had one type, message and line. The scores are the embedder's alone: no hard check is applied.

#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/minilm/signature_text.hpp>
#include <stormfold/group/simhash.hpp>
#include <stormfold/minilm/embedder.hpp>

#include <nlohmann/json.hpp>

#include "support/default_parts.hpp"
#include "support/fixtures.hpp"

#include <cstdio>
#include <functional>
#include <map>

namespace {

using stormfold::Frame;
using stormfold::Signature;
using Pairs = std::vector<std::pair<Signature, Signature>>;
using Faults = std::map<std::string, std::vector<Signature>>;

auto& site_of(auto& signature) { return signature.frames[signature.site].function; }

Faults read_faults(const char* file) {
    Faults faults;
    const auto add = [&](const std::string& fault, const std::string& text) {
        const auto trace = stormfold::detail::TraceReader{}.read(text, stormfold::test::default_parts());
        if (trace && std::ranges::any_of(trace->signature.frames, &Frame::application))
            faults[fault].push_back(trace->signature);
    };
    if (file == nullptr) {
        for (const auto& record : stormfold::test::labelled_records()) add(record.fault, record.text);
    } else {
        std::ifstream lines{file};
        for (std::string line; std::getline(lines, line);) {
            const auto record = nlohmann::json::parse(line);
            add(record.at("fault"), record.at("text"));
        }
    }
    return faults;
}

std::string with_synonym(std::string function) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 18> synonyms{{{"get", "fetch"},
                                                                                      {"find", "lookup"},
                                                                                      {"load", "read"},
                                                                                      {"read", "load"},
                                                                                      {"parse", "decode"},
                                                                                      {"save", "store"},
                                                                                      {"send", "post"},
                                                                                      {"post", "send"},
                                                                                      {"fetch", "get"},
                                                                                      {"run", "execute"},
                                                                                      {"handle", "process"},
                                                                                      {"check", "verify"},
                                                                                      {"render", "draw"},
                                                                                      {"write", "save"},
                                                                                      {"add", "insert"},
                                                                                      {"open", "connect"},
                                                                                      {"decode", "parse"},
                                                                                      {"lookup", "find"}}};
    const std::size_t at = function.find_last_of(".:#") + 1;
    for (const auto& [word, synonym] : synonyms) {
        if (function.compare(at, word.size(), word) == 0) return function.replace(at, word.size(), synonym);
    }
    return function;
}

void inline_into_caller(Signature& signature) {
    auto& frames = signature.frames;
    if (signature.site + 1 == frames.size() || !frames[signature.site + 1].application) return;
    frames.erase(frames.begin() + static_cast<std::ptrdiff_t>(signature.site));
}

/// Each fault's first trace with an edit of itself and, if it has one, of a trace that came by another path.
Pairs renamed(const Faults& faults, const auto& edit) {
    Pairs pairs;
    for (const auto& [fault, traces] : faults) {
        const auto other_path = std::ranges::find_if(traces, [&](const Signature& trace) {
            return !std::ranges::equal(trace.frames, traces[0].frames, {}, &Frame::function, &Frame::function);
        });
        std::vector<Signature> edited{traces[0]};
        if (other_path != traces.end()) edited.push_back(*other_path);
        for (Signature& trace : edited) {
            edit(trace);
            if (site_of(trace) != site_of(traces[0])) pairs.emplace_back(traces[0], trace);
        }
    }
    return pairs;
}

Pairs different(const Faults& faults) {
    Pairs pairs;
    for (const auto& [first, firsts] : faults) {
        for (const auto& [second, seconds] : faults) {
            const bool one_program = second.starts_with(first.substr(0, first.find('.') + 1));
            if (first >= second || !one_program || site_of(firsts[0]) == site_of(seconds[0])) continue;
            Signature& other = pairs.emplace_back(firsts[0], seconds[0]).second;
            other.type = firsts[0].type;
            other.message = firsts[0].message;
        }
    }
    return pairs;
}

std::string application_frames(const Signature& signature, std::size_t count) {
    std::string text;
    for (const Frame& frame : signature.frames) {
        if (!frame.application || count == 0) continue;
        text += frame.function + ' ';
        --count;
    }
    return text;
}

/// Prints the share of each kind of pair that would be merged at each threshold.
void print_curve(const char* name, const std::vector<Pairs>& kinds, const auto& similarity) {
    std::vector<std::vector<double>> scores;
    for (const Pairs& pairs : kinds) {
        scores.emplace_back();
        for (const auto& [first, second] : pairs) scores.back().push_back(similarity(first, second));
    }
    for (const double threshold : {0.70, 0.80, 0.88, 0.95}) {
        std::printf("%-26s %.2f", name, threshold);
        for (const std::vector<double>& kind : scores) {
            const auto merged = std::ranges::count_if(kind, [&](double score) { return score > threshold; });
            std::printf("%10.1f%%", 100 * static_cast<double>(merged) / static_cast<double>(kind.size()));
        }
        std::printf("\n");
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) throw std::invalid_argument{"usage: minilm-renames MODEL [FILE]"};
    const stormfold::MiniLm model{argv[1]};
    const Faults faults = read_faults(argc > 2 ? argv[2] : nullptr);
    const std::vector<Pairs> kinds{
        different(faults),
        renamed(faults, [](Signature& s) { site_of(s).insert(0, "internal."); }),
        renamed(faults, inline_into_caller),
        renamed(faults, [](Signature& s) { site_of(s) += "Impl"; }),
        renamed(faults, [](Signature& s) { site_of(s) = with_synonym(site_of(s)); }),
    };
    std::printf("%31s  different      moved    inlined     suffix    synonym\n%-31s", "", "pairs");
    for (const Pairs& pairs : kinds) std::printf("%11zu", pairs.size());
    std::printf("\n");

    std::map<std::string, stormfold::MiniLm::Vector> cache;
    const auto embed = [&](const std::string& text) {
        if (!cache.contains(text)) cache[text] = model.embed_text(text).value();
        return cache[text];
    };
    const auto print_model = [&](const char* name, const std::function<std::string(const Signature&)>& text) {
        print_curve(name, kinds, [&](const Signature& a, const Signature& b) {
            return stormfold::MiniLm::similarity(embed(text(a)), embed(text(b)));
        });
    };
    print_model("MiniLm",
                [](const Signature& s) { return std::string{stormfold::detail::minilm::SignatureText{s}.view()}; });
    print_model("  function as printed", [](const Signature& s) { return site_of(s); });
    print_model("  three frames", [](const Signature& s) { return application_frames(s, 3); });
    print_model("  type, message, function",
                [](const Signature& s) { return s.type + ' ' + s.message + ' ' + site_of(s); });
    print_curve("SimHash", kinds, [hash = stormfold::SimHash{}](const Signature& a, const Signature& b) {
        return hash.similarity(*hash.embed(a), *hash.embed(b));
    });
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

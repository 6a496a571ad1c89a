#pragma once

// A de-duplicator as one would write it around a regex engine: mask the values, hash the rest, count in a map.
// Patterns are compiled once and buffers are reused. Unlike `check`, these take no lock and keep no time.

#include <stormfold/hash/murmur.hpp>

#include <hs.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace peers {

/// Longest kind first. Each ends at a word boundary, so Hyperscan reports a number once, not at each digit.
inline constexpr std::array value_patterns{
    R"(\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b)",  // UUID
    R"(\b[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){7}\b)",              // IPv6 in full
    R"(\b\d{1,3}(?:\.\d{1,3}){3}\b)",                               // IPv4
    R"(\b[0-9a-fA-F]{8,}\b)",                                       // bare hex
    R"(\d\w*\b)",                                                   // 0x hex, or a number with any unit
};
inline constexpr char value_mark = '#';

/// One alternation with no captures, which keeps RE2 on its DFA.
class Re2Masker {
public:
    Re2Masker() : values_(alternation(), RE2::Latin1) {
        if (!values_.ok()) throw std::runtime_error("RE2: " + values_.error());
    }

    void mask(std::string_view text, std::string& out) const {
        const re2::StringPiece whole(text.data(), text.size());
        std::size_t copied = 0;
        for (re2::StringPiece value; values_.Match(whole, copied, whole.size(), RE2::UNANCHORED, &value, 1);) {
            const auto start = static_cast<std::size_t>(value.data() - text.data());
            out.append(text, copied, start - copied).push_back(value_mark);
            copied = start + value.size();
        }
        out.append(text, copied);
    }

private:
    static std::string alternation() {
        std::string joined;
        for (const char* pattern : value_patterns) joined.append(joined.empty() ? "" : "|").append(pattern);
        return joined;
    }

    RE2 values_;
};

/// All the patterns in one block-mode database, compiled for this CPU.
class Hyperscan {
public:
    struct Span {
        std::size_t start;  ///< 0 without HS_FLAG_SOM_LEFTMOST
        std::size_t end;
    };

    explicit Hyperscan(unsigned flags) {
        std::array<unsigned, value_patterns.size()> all_flags{};
        all_flags.fill(flags);
        std::array<unsigned, value_patterns.size()> ids{};
        for (unsigned id = 0; id < ids.size(); ++id) ids[id] = id;
        hs_database_t* database = nullptr;
        hs_compile_error_t* error = nullptr;
        if (hs_compile_multi(value_patterns.data(), all_flags.data(), ids.data(), value_patterns.size(), HS_MODE_BLOCK,
                             nullptr, &database, &error) != HS_SUCCESS) {
            const std::string message = error->message;
            hs_free_compile_error(error);
            throw std::runtime_error("Hyperscan: " + message);
        }
        database_.reset(database);
        hs_scratch_t* scratch = nullptr;
        if (hs_alloc_scratch(database, &scratch) != HS_SUCCESS) throw std::runtime_error("Hyperscan: no scratch space");
        scratch_.reset(scratch);
    }

    /// Calls `on_match(Span)` for every match, overlapping ones too, in order of their ends.
    template <class OnMatch>
    void scan(std::string_view text, OnMatch on_match) {
        const auto forward = [](unsigned, unsigned long long start, unsigned long long end, unsigned, void* context) {
            (*static_cast<OnMatch*>(context))(Span{start, end});
            return 0;
        };
        if (hs_scan(database_.get(), text.data(), static_cast<unsigned>(text.size()), 0, scratch_.get(), forward,
                    &on_match) != HS_SUCCESS) {
            throw std::runtime_error("Hyperscan: the scan failed");
        }
    }

private:
    std::unique_ptr<hs_database_t, decltype(&hs_free_database)> database_{nullptr, hs_free_database};
    std::unique_ptr<hs_scratch_t, decltype(&hs_free_scratch)> scratch_{nullptr, hs_free_scratch};
};

class HyperscanMasker {
public:
    void mask(std::string_view text, std::string& out) {
        values_.clear();
        engine_.scan(text, [this](Hyperscan::Span value) {
            for (; !values_.empty() && values_.back().end > value.start; values_.pop_back()) {
                value.start = std::min(value.start, values_.back().start);
            }
            values_.push_back(value);
        });
        std::size_t copied = 0;
        for (const auto [start, end] : values_) {
            out.append(text, copied, start - copied).push_back(value_mark);
            copied = end;
        }
        out.append(text, copied);
    }

private:
    Hyperscan engine_{HS_FLAG_SOM_LEFTMOST};
    std::vector<Hyperscan::Span> values_;
};

template <class Masker>
class RegexLoop {
public:
    /// Counts the record and returns its group. The hash is stormfold's default one.
    std::uint64_t operator()(std::string_view text) {
        masked_.clear();
        masker_.mask(text, masked_);
        const std::uint64_t group = stormfold::Murmur3{}(masked_);
        ++counts_[group];
        return group;
    }

private:
    Masker masker_;
    std::string masked_;
    std::unordered_map<std::uint64_t, std::uint64_t> counts_;
};

/// The floor under any Hyperscan loop with these patterns: it finds where values end, and does nothing more.
class HyperscanScanOnly {
public:
    /// The number of matches.
    std::uint64_t operator()(std::string_view text) {
        std::uint64_t matches = 0;
        engine_.scan(text, [&matches](Hyperscan::Span /*value*/) { ++matches; });
        return matches;
    }

private:
    Hyperscan engine_{0};
};

}  // namespace peers

#include <stormfold/mask/masker.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <random>
#include <string>
#include <vector>

#include "examples.hpp"
#include "helpers.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace stormfold::test {
namespace {

void require_agreement(const std::vector<KernelMasker>& maskers, std::string_view text) {
    if (const std::string_view kernel = dissenter(maskers, text); !kernel.empty())
        FAIL(kernel << " differs on: " << text);
}

std::vector<std::string> example_texts() {
    std::vector<std::string> texts{code_examples.begin(), code_examples.end()};
    for (const auto* examples : {&masked_examples, &frame_examples, &mixed_examples}) {
        for (const MaskExample& example : *examples) texts.emplace_back(example.text);
    }
    return texts;
}

/// Random text made of the pieces that the rules care about.
class Babble {
public:
    Babble() {
        detail::mask::for_each_word(0xffff,
                                    [this](std::string_view word, detail::mask::Roles) { words_.emplace_back(word); });
    }

    std::string text(std::size_t size) {
        std::string out;
        while (out.size() < size) out += piece();
        out.resize(size);
        return out;
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    const std::string& any(const std::vector<std::string>& pieces) { return pieces[below(pieces.size())]; }

    std::string piece() {
        const std::size_t kind = below(100);
        if (kind < 10) {
            const std::string& example = any(examples_);
            return example.substr(below(example.size() + 1), below(40)) + any(gaps_);
        }
        if (kind < 12) return std::string(below(80), any(below(2) == 0 ? gaps_ : tokens_)[0]);
        if (kind < 14) return {static_cast<char>(random_())};
        if (kind < 20) return any(gaps_);
        if (kind < 60) return any(tokens_) + (kind < 52 ? any(gaps_) : "");
        std::string word = any(words_);
        const std::size_t capitals = kind < 80 ? 0 : below(2) * word.size() + 1;
        for (std::size_t i = 0; i < capitals && i < word.size(); ++i) word[i] = static_cast<char>(word[i] - 'a' + 'A');
        return word + (below(8) == 0 ? "" : any(gaps_));
    }

    std::mt19937_64 random_{2026};
    std::vector<std::string> words_;
    std::vector<std::string> examples_ = example_texts();
    std::vector<std::string> gaps_{" ",       " ",     " ",       " ",       "  ",      ":",      ": ",      "::",
                                   "=",       "-",     " -",      "+",       ".",       ", ",     "/",       "_",
                                   "[",       " [",    "]",       "(",       ")",       "(+",     "\"",      "\":\"",
                                   "\\",      "@",     "#",       "\n",      "\r\n",    "\t",     "\x1b[0m", "µ",
                                   "错误码:", "user=", "：",      "!",       "<user>",  "</",     "\\\"",    "{",
                                   "é",       "%",     "*",       "名=",     "\\n",     "\\r\\n", "\\t",     "\\/",
                                   "#011",    "#012",  "\\u003d", "\\u0022", "\\u002B", "\\u000a"};
    std::vector<std::string> tokens_{
        "0",   "7",    "12",     "404",   "503",     "00942", "2147483649", "0x1f",     "0x80070005", "0x55d0c0a011b9",
        "a",   "ab",   "fad",    "beef",  "facade",  "e2",    "5xx",        "E1001",    "5.1.1",      "HY000",
        "ORA", "E",    "v2",     "Z",     "shard",   "lsn",   "exit_state", "user",     "x-trace",    "key",
        "id",  "main", "pool-1", "Order", "\\u5931", "u00E9", "\\u8bd53x7", "ERR_1001", "PAY-001"};
};

/// A page between two that may not be touched.
class GuardedPage {
public:
    GuardedPage()
        : pages_(static_cast<char*>(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
        REQUIRE(mprotect(pages_ + size_, size_, PROT_READ | PROT_WRITE) == 0);
    }
    GuardedPage(const GuardedPage&) = delete;
    GuardedPage& operator=(const GuardedPage&) = delete;
    ~GuardedPage() { munmap(pages_, 3 * size_); }

    std::string_view at_start(std::string_view text, std::size_t offset = 0) { return place(text, offset); }
    std::string_view at_end(std::string_view text) { return place(text, size_ - text.size()); }

private:
    std::string_view place(std::string_view text, std::size_t offset) {
        text.copy(pages_ + size_ + offset, text.size());
        return {pages_ + size_ + offset, text.size()};
    }

    std::size_t size_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    char* pages_;
};

TEST_CASE("CTest has a test for each kernel of this build") {
    CHECK(kernel_names(detail::mask::kernels) == STORMFOLD_TESTED_KERNELS);
}

TEST_CASE("kernels equal the scalar machine with every example at every block edge") {
    const auto maskers = on_every_kernel();
    for (const std::string& example : example_texts()) {
        for (std::size_t offset = 0; offset <= 64; ++offset) {
            require_agreement(maskers, std::string(offset, '\n') + example + '\n' + std::string(64, '*'));
        }
    }
}

TEST_CASE("kernels equal the scalar machine where a block ends inside the name of a user's field") {
    for (const std::string name : {"user_id", "x-id", "db_n"}) {
        const auto maskers = on_every_kernel({.mask_fields = {name}});
        for (std::size_t offset = 0; offset <= 64; ++offset)
            require_agreement(maskers, std::string(offset, '\n') + name + "=ann" + std::string(64, '\n'));
    }
}

TEST_CASE("kernels equal the scalar machine at every batch edge") {
    const auto maskers = on_every_kernel(rule_sets()[2]);
    for (std::size_t offset = 0; offset <= 600; ++offset) {
        require_agreement(maskers,
                          std::string(offset, '*') + " status: 503 [pool-1-thread-2] 5 ms ORA-00942 user=\"a b\" 7, x");
    }
}

TEST_CASE("kernels equal the scalar machine at every length and alignment, and read nothing outside the text") {
    Babble babble;
    GuardedPage page;
    for (const MaskRules& rules : rule_sets()) {
        const auto maskers = on_every_kernel(rules);
        for (std::size_t size = 0; size <= 700; ++size) {
            const std::string text = babble.text(size);
            require_agreement(maskers, page.at_start(text));
            require_agreement(maskers, page.at_end(text));
            require_agreement(maskers, page.at_start(babble.text(size), size % 64));
        }
    }
}

TEST_CASE("no rule reads outside a record that ends or begins in the middle of it") {
    GuardedPage page;
    const auto maskers = on_every_kernel();
    std::string shown;
    for (const std::string& example : example_texts()) {
        for (std::size_t cut = 0; cut <= example.size(); ++cut) {
            for (const std::string_view text :
                 {page.at_end(example.substr(0, cut)), page.at_start(example.substr(cut))}) {
                require_agreement(maskers, text);
                maskers.front().masker.display(text, shown);
            }
        }
    }
    require_agreement(maskers, {});
}

TEST_CASE("kernels equal the scalar machine on real logs") {
    const auto maskers = on_every_kernel();
    for (const LabelledStream& stream : labelled_streams()) require_agreement(maskers, stream.bytes);
}

}  // namespace
}  // namespace stormfold::test

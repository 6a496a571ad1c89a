#include <stormfold/mask/masker.hpp>

#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "examples.hpp"
#include "helpers.hpp"
#include "support/catch.hpp"

namespace stormfold::test {
namespace {

struct OwnHasher {
    std::uint64_t operator()(std::string_view text) const noexcept { return Murmur3{}(text) + 1; }
};

std::string frames_of_size(std::size_t size) {
    std::string text;
    while (text.size() < size) text += "\tat shop.Cart.total(Cart.java:" + std::to_string(text.size()) + ")\n";
    return text.substr(0, size);
}

TEST_CASE("a fingerprint is the hash of the normalized text, whatever its size") {
    std::vector<std::string> texts;
    for (std::size_t size = 0; size < 14'000; size += 1 + size / 8) texts.push_back(frames_of_size(size));
    for (const std::size_t size : {4095U, 4096U, 4097U, 8192U, 8193U}) texts.emplace_back(size, '*');
    const auto maskers = on_every_kernel();
    for (const std::string& text : texts) {
        const std::string expected = normalized(maskers.back().masker, text);
        const std::uint64_t own =
            expected.size() <= 4096 ? OwnHasher{}(expected) : maskers.back().masker.fingerprint(text, OwnHasher{});
        for (const auto& [kernel, masker] : maskers) {
            INFO(kernel << ", " << text.size() << " bytes");
            CHECK(masker.fingerprint(text, Murmur3{}) == Murmur3{}(expected));
            CHECK((masker.fingerprint(text, Murmur64A{}) == Murmur64A{}(expected)) == (expected.size() <= 4096));
            CHECK(masker.fingerprint(text, OwnHasher{}) == own);
        }
    }
}

TEST_CASE("every part of a long record counts") {
    const Masker masker;
    const std::string text(20'000, '*');
    std::set<std::uint64_t> prints;
    for (const std::size_t at : {0U, 4096U, 10'000U, 19'999U}) {
        const std::string changed = std::string{text}.replace(at, 1, "!");
        CHECK(prints.insert(masker.fingerprint(changed, Murmur3{})).second);
        CHECK(prints.insert(masker.fingerprint(changed, OwnHasher{})).second);
    }
}

TEST_CASE("fingerprints are the same on every platform, within one fingerprint_version") {
    static_assert(fingerprint_version == 3);
    CHECK(Masker{}.fingerprint("17:23:32 [main] GET /orders/88 failed with status 503 after 1.2s", Murmur3{}) ==
          0xb54f3570d210c35d);
    CHECK(readable(Masker{}, "C  [/opt/服务+0x11b9]") == "C  [/opt/服务+0x11b9]");  // Whether or not `char` is signed.
}

TEST_CASE("display names each value by its shape and keeps the spacing") {
    const std::vector<MaskExample> examples{
        {"at getUserInfo(0x7ffd1234)", "at getUserInfo(<ADDR>)"},
        {"2026-03-01 17:23:32.158 [pool-1-thread-42] x", "<TIME> <TIME> [THREAD] x"},
        {"Mar  3 took 1.2 s, delta -5, status: 503", "<TIME>  <NUM> took <NUM>, delta <NUM>, status: 503"},
        {"10.0.0.1:80 fe80::abcd aa:bb:cc:dd:ee:01", "<IP> <IP> <MAC>"},
        {"08e915d2-beef-483e-a635-b2b55987a321 Rule@54f851ae", "<UUID> Rule@<HEX>"},
        {"\x1b[31mHttp11Processor\x1b[0m user=ann\r\n", "Http<NUM>Processor user=<VALUE>\n"},
        {"@ 0x7f9b480adcfe (unknown)", "@ <ADDR>cfe (unknown)"},
        {"(storage-node) |   0x0031b44d2\n(storage-node) |   0x0031507e0",
         "(storage-node) |   <ADDR>4d2\n(storage-node) |   <ADDR>7e0"},
        {"start of the heap:   0x0031b44d2\nstart of the table:  0x0031507e0",
         "start of the heap:   <ADDR>\nstart of the table:  <ADDR>"},
    };
    const Masker masker{{.mask_fields = {"user"}}};
    for (const MaskExample& example : examples) {
        std::string out = ">";
        masker.display(example.text, out);
        CHECK(out == ">" + std::string{example.normalized});
    }
}

TEST_CASE("STORMFOLD_KERNEL chooses a kernel, and one that cannot run is reported") {
    const auto chosen = [](std::string_view name) {
        return detail::cpu::choose_kernel(detail::mask::kernels, name).name;
    };
    const std::string_view fastest =
        std::ranges::find_if(detail::mask::kernels, [](const auto& kernel) { return kernel.supported(); })->name;
    CHECK(chosen("") == fastest);
    CHECK(chosen("sse9") == fastest);
    for (const auto& kernel : detail::mask::kernels)
        CHECK(chosen(kernel.name) == (kernel.supported() ? kernel.name : fastest));

    const std::string_view in_use = kernel_name();
    const std::string before{detail::cpu::requested_kernel()};
    setenv("STORMFOLD_KERNEL", "sse9", 1);
    CHECK(kernel_problem().find("\"sse9\"") != std::string::npos);
    CHECK(kernel_problem().ends_with(" scalar"));
    setenv("STORMFOLD_KERNEL", "scalar", 1);
    CHECK(kernel_problem().empty());
    CHECK(kernel_name() == in_use);
    setenv("STORMFOLD_KERNEL", before.c_str(), 1);
}

}  // namespace
}  // namespace stormfold::test

#include <stormfold/hash/hasher.hpp>
#include <stormfold/hash/murmur.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace stormfold::test {
namespace {

static_assert(Hasher<Murmur3> && Hasher<Murmur64A> && !Hasher<int>);

struct KnownAnswer {
    std::size_t size;
    std::uint64_t hash;
};

/// Byte i is 37 i + 200, so that both halves of the byte range occur.
std::string known_input(std::size_t size) {
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(i * 37 + 200);
    return bytes;
}

TEST_CASE("Murmur3 gives the answers of Python's mmh3.hash64") {
    const std::vector<KnownAnswer> answers{
        {0, 0x0000000000000000},  {1, 0xa46bd16248e551c3},  {2, 0xe3304859fea69b98},  {3, 0x1992c2c31158994d},
        {4, 0x41bff0560ab0f92c},  {7, 0xcf7b85bf8584968d},  {8, 0x8c77ad3171d401d8},  {9, 0xefc048af822f9d54},
        {15, 0x1237ca845d4c1800}, {16, 0x015deb6369b72afb}, {17, 0x067f69ffe052646e}, {31, 0xb01845ebc1e4df7c},
        {32, 0x5fcf6f12a39e0ca6}, {64, 0x47aca1c9b94772f3}, {65, 0x14f363de347c2636}, {255, 0xb2757f9bcbd86cb0}};
    for (const auto& [size, hash] : answers) CHECK(Murmur3{}(known_input(size)) == hash);
    CHECK(Murmur3{}({}) == 0);
}

TEST_CASE("Murmur64A gives the answers of libstdc++'s _Hash_bytes") {
    const std::vector<KnownAnswer> answers{
        {0, 0x8397626cd6895052},  {1, 0x97a62384a2d074b4},  {2, 0xdba3aec8e8ec198f},  {3, 0x5a35d415e4605147},
        {4, 0x25fd9621ae678085},  {7, 0x03725b4773368443},  {8, 0x978b4fc1d7faacd5},  {9, 0xce9855ef5d4bc17e},
        {15, 0xa5f05f3d17df3d64}, {16, 0xe95b15b419ce3758}, {17, 0xd3b5c2eeceffe3d0}, {31, 0xbb350b477a206099},
        {32, 0xaa2acda2775774ea}, {64, 0x879131a50bca1a9f}, {65, 0x46c6605e6dc79786}, {255, 0x6ac4aa7259def2e1}};
    for (const auto& [size, hash] : answers) CHECK(Murmur64A{}(known_input(size)) == hash);
}

}  // namespace
}  // namespace stormfold::test

#include <stormfold/minilm/embedder.hpp>

#include "float_encoder.hpp"
#include "support/catch.hpp"
#include "tiny_model.hpp"

using namespace stormfold;
using namespace stormfold::test;

namespace {

constexpr const char* version_1_file = STORMFOLD_FIXTURES "/minilm/tiny-v1.safetensors";

void check_error(const auto& action, const std::filesystem::path& file, std::string_view cause) {
    std::string message = "no error";
    try {
        action();
    } catch (const ModelError& error) {
        message = error.what();
    }
    CAPTURE(message, file, cause);
    CHECK(message.starts_with(file.string() + ": "));
    CHECK(message.find(cause) != std::string::npos);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

/// The bytes of a safetensors file.
std::string with_header(const std::string& header, const std::string& data = "12345678") {
    const std::uint64_t size = header.size();
    return std::string{reinterpret_cast<const char*>(&size), sizeof size} + header + data;
}

}  // namespace

TEST_CASE("a file of format version 1 opens and means what it did") {
    const TinyModel tiny;
    const auto vector = MiniLm{version_1_file}.embed_text("Disks full. No space");
    CHECK(cosine(vector.value(), FloatEncoder{tiny.folder}.embed("Disks full. No space")) > 0.9999);
}

TEST_CASE("saving writes format version 1, and loses nothing") {
    const TinyModel tiny;
    const std::filesystem::path file = tiny.folder / "saved";
    const MiniLm original{tiny.folder};
    original.save(file);
    CHECK(bool{read_bytes(file) == read_bytes(version_1_file)});

    const MiniLm loaded{file};
    CHECK(loaded.embed_text("disk full").value() == original.embed_text("disk full").value());
    loaded.save(file);
    CHECK(bool{read_bytes(file) == read_bytes(version_1_file)});
}

TEST_CASE("a failed save says why and leaves nothing behind") {
    const TinyModel tiny;
    const MiniLm model{tiny.folder};
    check_error([&] { model.save(tiny.folder / "absent/file"); }, tiny.folder / "absent/file", "No such file");
    std::filesystem::create_directory(tiny.folder / "taken");
    check_error([&] { model.save(tiny.folder / "taken"); }, tiny.folder / "taken", "directory");
    CHECK(std::distance(std::filesystem::directory_iterator{tiny.folder}, {}) == 4);
}

TEST_CASE("a vocabulary may have Windows line ends, and no last one") {
    const TinyModel tiny;
    const auto expected = MiniLm{tiny.folder}.embed_text("disk e");
    write_bytes(tiny.folder / "vocab.txt",
                replaced(replaced(std::string{TinyModel::vocabulary}, "disk\n", "disk\r\n"), "\ne\n", "\ne"));
    CHECK(MiniLm{tiny.folder}.embed_text("disk e").value() == expected.value());
}

TEST_CASE("a model's metadata may be null or empty") {
    const TinyModel tiny;
    const auto expected = MiniLm{tiny.folder}.embed_text("disk full");
    const std::string weights = read_bytes(tiny.folder / "model.safetensors");
    std::uint64_t size = 0;
    weights.copy(reinterpret_cast<char*>(&size), sizeof size);
    const std::string metadata = GENERATE("null", "{}");
    const std::string header = R"({"__metadata__":)" + metadata + ',' + weights.substr(sizeof size + 1, size - 1);
    write_bytes(tiny.folder / "model.safetensors", with_header(header, weights.substr(sizeof size + size)));
    CHECK(MiniLm{tiny.folder}.embed_text("disk full").value() == expected.value());
}

TEST_CASE("a missing file or a Git LFS pointer is named") {
    const std::string name = GENERATE("model.safetensors", "config.json", "vocab.txt");
    const TinyModel tiny;
    const auto load = [&] { return MiniLm{tiny.folder}; };
    write_bytes(tiny.folder / name, "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 90868376\n");
    check_error(load, tiny.folder / name, "Git LFS pointer");
    std::filesystem::remove(tiny.folder / name);
    check_error(load, tiny.folder / name, "No such file");
    check_error([&] { return MiniLm{tiny.folder / "absent"}; }, tiny.folder / "absent", "No such file");
}

TEST_CASE("a damaged or wrong file is named, with the cause") {
    const TinyModel tiny;
    const std::string weights = read_bytes(tiny.folder / "model.safetensors");
    const std::string config{TinyModel::config};
    const std::string vocabulary{TinyModel::vocabulary};
    const auto tensor = [](const std::string& offsets) {
        return R"({"dtype":"U8","shape":[8],"data_offsets":)" + offsets + "}";
    };

    struct Case {
        const char* file;
        std::string bytes;
        const char* cause;
        const char* blamed = file;
    };
    const char* const tensors = "model.safetensors";
    const std::vector<Case> cases{
        {tensors, "", "truncated"},
        {tensors, weights.substr(0, 100), "truncated"},
        {tensors, weights.substr(0, weights.size() - 1), "outside the file"},
        {tensors, "<!DOCTYPE html><title>Not found</title>", "not a safetensors file"},
        {tensors, with_header("{"), "bad safetensors header"},
        {tensors, with_header(std::string(20'000, '[') + std::string(20'000, ']')), "bad safetensors header"},
        {tensors, with_header(R"({"a":)" + tensor("[-1,1e99]") + "}"), "bad safetensors header"},
        {tensors, with_header(R"({"a":)" + tensor("[0,18446744073709551615]") + "}"), "outside the file"},
        {tensors, with_header(R"({"a":)" + tensor("[8,0]") + "}"), "outside the file"},
        {tensors, with_header(R"({"a":)" + tensor("[0,8]") + R"(,"b":)" + tensor("[0,8]") + "}"), "overlap"},
        {tensors, with_header("{}"), "no tensor embeddings.word_embeddings.weight"},
        {tensors, replaced(weights, "F32", "F16"), "is F16[32], but the model needs F32[32]"},
        {tensors, replaced(weights, "[0,1536]", "[4,1536]"), "do not match its shape"},
        {tensors, replaced(weights, "layer.0.output.dense.weight", "layer.1.output.dense.weight"), "more layers"},
        {tensors, weights.substr(0, weights.size() - 4) + "\xFF\xFF\xFF\xFF", "NaN"},
        {"config.json", config.substr(0, 50), "bad model configuration"},
        {"config.json", "[]", "bad model configuration"},
        {"config.json", config + std::string(70'000, ' '), "larger than"},
        {"config.json", replaced(config, "hidden_size", "dim"), "hidden_size"},
        {"config.json", replaced(config, "bert", "mpnet"), "model_type is mpnet"},
        {"config.json", replaced(config, "gelu", "relu"), "hidden_act is relu"},
        {"config.json", replaced(config, ":32", ":768"), "hidden_size must be from 32 to 384"},
        {"config.json", replaced(config, ":32", ":48"), "multiples of 32"},
        {"config.json", replaced(config, "heads\":1", "heads\":0"), "num_attention_heads"},
        {"config.json", replaced(config, "layers\":1", "layers\":99999999999"), "num_hidden_layers"},
        {"config.json", replaced(config, "1e-12", "-1"), "layer_norm_eps"},
        {"config.json", replaced(config, "layers\":1", "layers\":2"), "no tensor encoder.layer.1", tensors},
        {"config.json", replaced(config, ":32", ":64"), "is F32[12][32], but the model needs F32[12][64]", tensors},
        {"vocab.txt", "", "has 0 pieces"},
        {"vocab.txt", vocabulary + "more\n", "has 13 pieces, but vocab_size is 12"},
        {"vocab.txt", replaced(vocabulary, "[CLS]", "<s>"), "no [CLS]"},
        {"vocab.txt", replaced(vocabulary, "no", "A"), "cased"},
    };
    for (const Case& bad : cases) {
        const std::string good = read_bytes(tiny.folder / bad.file);
        write_bytes(tiny.folder / bad.file, bad.bytes);
        check_error([&] { return MiniLm{tiny.folder}; }, tiny.folder / bad.blamed, bad.cause);
        write_bytes(tiny.folder / bad.file, good);
    }

    const std::filesystem::path file = tiny.folder / tensors;
    check_error([&] { return MiniLm{file}; }, file, "name its folder");
    write_bytes(file, replaced(read_bytes(version_1_file), R"(version":"1")", R"(version":"2")"));
    check_error([&] { return MiniLm{file}; }, file, "format version 2");
}

TEST_CASE("weights that overflow give no vector") {
    const TinyModel tiny;
    std::string weights = read_bytes(tiny.folder / "model.safetensors");
    write_bytes(tiny.folder / "model.safetensors", weights.replace(weights.size() - 4, 4, "\xFF\xFF\x7F\x7F"));
    CHECK_FALSE(MiniLm{tiny.folder}.embed_text("disk full").has_value());
}

#pragma once

// Loads a model from a Hugging Face folder or from our own quantised file, and saves the latter.
//
// That is a safetensors file for any CPU, with no checksum, and every release must read every earlier version of it.
// Version 1 has:
// - the metadata `format`, which is `stormfold-minilm`, `format_version`, and `config`, the text of config.json;
// - `vocabulary`, the bytes of vocab.txt as U8;
// - for each linear layer and the word table, `NAME.weight` as I8 rows, and `NAME.scale` as one F32 factor a row;
// - the biases, LayerNorm, and the position and type tables as F32, under their original names.

#include <stormfold/detail/minilm/model.hpp>
#include <stormfold/detail/minilm/safetensors.hpp>

#include <cmath>
#include <optional>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::minilm {

inline constexpr const char* format_name = "stormfold-minilm";
inline constexpr const char* format_version = "1";

inline std::string layer_prefix(std::size_t index) { return "encoder.layer." + std::to_string(index) + '.'; }

/// The one list of a model's tensors, for loading and for saving.
void for_each_part(auto& model, auto&& visit) {
    const Config& config = model.config;
    const std::size_t hidden = config.hidden;
    visit("embeddings.word_embeddings", model.words, config.vocabulary, hidden);
    visit("embeddings.position_embeddings", model.positions, config.positions, hidden);
    visit("embeddings.token_type_embeddings", model.token_types, config.token_types, hidden);
    visit("embeddings.LayerNorm", model.embedding_norm, hidden);
    for (std::size_t index = 0; index < config.layers; ++index) {
        auto& layer = model.layers[index];
        const std::string prefix = layer_prefix(index);
        visit(prefix + "attention.self.query", layer.query, hidden, hidden);
        visit(prefix + "attention.self.key", layer.key, hidden, hidden);
        visit(prefix + "attention.self.value", layer.value, hidden, hidden);
        visit(prefix + "attention.output.dense", layer.attention_output, hidden, hidden);
        visit(prefix + "attention.output.LayerNorm", layer.attention_norm, hidden);
        visit(prefix + "intermediate.dense", layer.intermediate, config.intermediate, hidden);
        visit(prefix + "output.dense", layer.output, hidden, config.intermediate);
        visit(prefix + "output.LayerNorm", layer.output_norm, hidden);
    }
}

/// Gives a matrix as int8, one row at a time, whether it is stored so or as floats.
class QuantizedRows {
public:
    QuantizedRows(TensorReader& file, const std::string& name, std::size_t rows, std::size_t columns)
        : floats_(columns), bytes_(columns) {
        if (file.contains(name + ".scale")) {
            stored_.emplace(file.open<std::int8_t>(name + ".weight", {rows, columns}));
            scales = file.read_vector<float>(name + ".scale", rows);
        } else {
            original_.emplace(file.open<float>(name + ".weight", {rows, columns}));
            scales.reserve(rows);
        }
    }

    std::span<const std::int8_t> next() {
        if (stored_) {
            stored_->read(bytes_);
            return bytes_;
        }
        original_->read(floats_);
        float peak = 1e-30F;
        for (const float value : floats_) peak = (std::max)(peak, std::abs(value));
        const float scale = scales.emplace_back(peak / 127);
        std::ranges::transform(floats_, bytes_.begin(), [&](float value) {
            return static_cast<std::int8_t>(value / scale + std::copysign(0.5F, value));
        });
        return bytes_;
    }

    std::vector<float> scales;  ///< Complete after the last row.

private:
    std::optional<TensorCursor<std::int8_t>> stored_;
    std::optional<TensorCursor<float>> original_;
    std::vector<float> floats_;
    std::vector<std::int8_t> bytes_;
};

/// Allocates for a part only once the file is known to hold it.
struct PartLoader {
    TensorReader& file;

    void operator()(const std::string& name, Table& table, std::size_t rows, std::size_t columns) const {
        QuantizedRows source{file, name, rows, columns};
        table.values.resize(rows * columns);
        for (std::size_t row = 0; row < rows; ++row) std::ranges::copy(source.next(), &table.values[row * columns]);
        table.scales = std::move(source.scales);
    }

    void operator()(const std::string& name, Linear& linear, std::size_t rows, std::size_t columns) const {
        QuantizedRows source{file, name, rows, columns};
        linear.weights = PackedMatrix{rows, columns};
        for (std::size_t row = 0; row < rows; ++row) linear.weights.set_output(row, source.next());
        linear.scales = std::move(source.scales);
        linear.bias = file.read_vector<float>(name + ".bias", rows);
    }

    void operator()(const std::string& name, std::vector<float>& table, std::size_t rows, std::size_t columns) const {
        TensorCursor<float> source = file.open<float>(name + ".weight", {rows, columns});
        table.resize(rows * columns);
        source.read(table);
    }

    void operator()(const std::string& name, LayerNorm& norm, std::size_t size) const {
        norm = {file.read_vector<float>(name + ".weight", size), file.read_vector<float>(name + ".bias", size)};
    }
};

struct PartSaver {
    TensorWriter& file;

    void operator()(const std::string& name, const Table& table, std::size_t rows, std::size_t columns) const {
        file.add<std::int8_t>(name + ".weight", {rows, columns}, table.values);
        file.add<float>(name + ".scale", {rows}, table.scales);
    }

    void operator()(const std::string& name, const Linear& linear, std::size_t rows, std::size_t columns) const {
        Table unpacked{std::vector<std::int8_t>(rows * columns), linear.scales};
        for (std::size_t i = 0; i < rows * columns; ++i)
            unpacked.values[i] = linear.weights.at(i / columns, i % columns);
        (*this)(name, unpacked, rows, columns);
        file.add<float>(name + ".bias", {rows}, linear.bias);
    }

    void operator()(const std::string& name, const std::vector<float>& table, std::size_t rows,
                    std::size_t columns) const {
        file.add<float>(name + ".weight", {rows, columns}, table);
    }

    void operator()(const std::string& name, const LayerNorm& norm, std::size_t size) const {
        file.add<float>(name + ".weight", {size}, norm.weight);
        file.add<float>(name + ".bias", {size}, norm.bias);
    }
};

inline Model assemble(Config config, std::vector<char> vocabulary, const std::filesystem::path& vocabulary_file,
                      TensorReader& tensors) {
    // Counted first, since a piece takes far more memory than its line.
    const auto pieces = static_cast<std::size_t>(std::ranges::count(vocabulary, '\n')) +
                        (vocabulary.empty() || vocabulary.back() == '\n' ? 0 : 1);
    if (pieces != config.vocabulary) {
        throw ModelError{vocabulary_file, "the vocabulary has " + std::to_string(pieces) +
                                              " pieces, but vocab_size is " + std::to_string(config.vocabulary)};
    }
    if (tensors.contains(layer_prefix(config.layers) + "output.dense.weight")) {
        tensors.fail("has more layers than num_hidden_layers, which is " + std::to_string(config.layers));
    }
    Model model{std::move(config), Tokenizer{std::move(vocabulary), vocabulary_file}};
    model.layers.resize(model.config.layers);
    for_each_part(model, PartLoader{tensors});
    return model;
}

inline Model load_folder(const std::filesystem::path& folder) {
    const std::vector<char> json = InputFile{folder / "config.json"}.read_all(64U << 10U);
    Config config = parse_config({json.data(), json.size()}, folder / "config.json");
    InputFile vocabulary{folder / "vocab.txt"};
    TensorReader tensors{folder / "model.safetensors"};
    return assemble(std::move(config), vocabulary.read_all(16U << 20U), vocabulary.path(), tensors);
}

inline Model load_saved(const std::filesystem::path& file) {
    TensorReader tensors{file};
    if (tensors.metadata("format") != format_name) {
        tensors.fail("is not a file from MiniLm::save; for a downloaded model, name its folder");
    }
    if (const std::string version = tensors.metadata("format_version"); version != format_version) {
        tensors.fail("has format version " + version + ", but this release reads only up to " + format_version);
    }
    const auto size = static_cast<std::size_t>(tensors.size_in_bytes("vocabulary"));
    return assemble(parse_config(tensors.metadata("config"), file), tensors.read_vector<char>("vocabulary", size), file,
                    tensors);
}

inline Model load_model(const std::filesystem::path& path) {
    std::error_code reported_on_opening;
    return std::filesystem::is_directory(path, reported_on_opening) ? load_folder(path) : load_saved(path);
}

inline void save_model(const Model& model, const std::filesystem::path& path) {
    TensorWriter file;
    file.set_metadata("format", format_name);
    file.set_metadata("format_version", format_version);
    file.set_metadata("config", model.config.json);
    for_each_part(model, PartSaver{file});
    const std::string_view vocabulary = model.tokenizer.vocabulary();
    file.add<char>("vocabulary", {vocabulary.size()}, vocabulary);
    file.write(path);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::minilm

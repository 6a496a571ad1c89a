#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guarantees/data.hpp"

namespace guarantees {

enum class Form : std::uint8_t { line, logfmt, json, chinese, japanese, korean, long_line, java, python, native };

inline constexpr std::array forms{Form::line,   Form::logfmt,    Form::json, Form::chinese, Form::japanese,
                                  Form::korean, Form::long_line, Form::java, Form::python,  Form::native};

/// What differs from one record of a statement to the next, besides its time.
enum class Data : std::uint8_t {
    masked,      ///< One to three numbers or addresses.
    words,       ///< One to three names, paths, phrases and the like.
    few_values,  ///< Four to six fields with three values each.
};

/// A log statement that is made up from a seed. It knows which of its tokens are steady. Any thread may use it.
class Statement {
public:
    static constexpr std::size_t unchanged = ~std::size_t{0};

    Statement(Form form, Data data, std::uint64_t seed)
        : random_((seed << 16U) + (static_cast<std::uint64_t>(form) << 8U) + static_cast<std::uint64_t>(data)) {
        for (std::size_t left = data == Data::few_values ? random_.between(4, 6) : random_.between(1, 3); left > 0;
             --left) {
            constexpr std::array sources{masked_data, word_data, few_values};
            unplaced_.push_back(sources.at(static_cast<std::size_t>(data))(random_));
        }
        write(form);
        steady_.insert(steady_.end(), member_keys_.begin(), member_keys_.end());
    }

    /// How many tokens all its records share, apart from those of times and frames.
    [[nodiscard]] std::size_t steady_tokens() const { return steady_.size(); }

    /// The last so many of them are the keys of JSON members. A record with another key lacks the member, whose value
    /// is then steady no more.
    [[nodiscard]] std::size_t member_keys() const { return member_keys_.size(); }

    /// A record with new data, and with other text for the steady token `changed`.
    [[nodiscard]] std::string record(Random& random, std::size_t changed = unchanged) const {
        std::string text;
        for (std::size_t index = 0; index < pieces_.size(); ++index) {
            const Piece& piece = pieces_[index];
            if (piece.source) text += piece.source(random);
            text += changed != unchanged && steady_[changed] == index ? piece.other : piece.text;
        }
        return text;
    }

    [[nodiscard]] std::string describe_change(std::size_t changed) const {
        return pieces_[steady_[changed]].text + " -> " + pieces_[steady_[changed]].other;
    }

private:
    struct Piece {
        std::string text{};
        std::string other{};
        Source source{};
    };

    /// How a language, or a format, sets a value apart.
    struct Style {
        std::string_view words;
        std::string_view before_key;
        std::string_view after_key;
        std::string_view after_value{};
    };

    static constexpr std::string_view english =
        "request upload session replica worker lease batch index commit shard route ticket cursor volume channel "
        "cannot failed rejected expired stalled missing while after from for with during ";
    static constexpr std::string_view keys =
        "user peer host path status code region tenant shard table queue target owner job item zone via ref ";
    static constexpr std::string_view chinese =
        "用户 订单 连接失败 上游服务 状态码 写入磁盘 重试 节点 请求被拒绝 库存不足 支付网关 队列 耗时 文件 ";
    static constexpr std::string_view japanese =
        "ユーザー 接続に失敗しました 注文 サーバー 応答がありません 再試行 ファイル 状態 書き込み 処理時間 ";
    static constexpr std::string_view korean = "사용자 연결 실패했습니다 주문 서버 응답 재시도 파일 상태 저장소 요청 ";

    void text(std::string_view fixed) {
        if (pieces_.empty() || !pieces_.back().other.empty()) pieces_.emplace_back();
        pieces_.back().text += fixed;
    }
    void data(Source source) { pieces_.push_back({.source = std::move(source)}); }

    /// `draw` gives the token, and then what it is changed to.
    void steady(const Source& draw) {
        Piece piece{draw(random_), draw(random_)};
        while (piece.other == piece.text) piece.other = draw(random_);
        steady_.push_back(pieces_.size());
        pieces_.push_back(std::move(piece));
    }
    void steady_word(std::string_view list) {
        steady([&](Random& r) { return r.one_of(list); });
    }
    void steady_number(std::size_t least, std::size_t most, const std::string& prefix = "") {
        steady([&](Random& r) { return prefix + r.number(least, most); });
    }

    /// Mostly of a shape that looks like data.
    void steady_value() {
        switch (random_.below(9)) {
            case 0:
                steady(&Random::address);
                text(":");
                steady_number(1024, 9999);
                break;
            case 1:
                text("https://");
                steady_number(1, 9, "api");
                text(".example.org/");
                steady(&Random::name);
                text("/");
                data([](Random& r) { return r.number(10'000, 99'999); });
                break;
            case 2:
                text("/mnt/");
                steady_number(1, 9, "disk");
                data([](Random& r) { return "/blk_" + r.number(10'000, 99'999); });
                break;
            case 3:
                steady([](Random& r) { return "7" + r.hex(15); });
                break;
            case 4:
                steady_word("500 502 503 504 ");
                break;
            case 5:
                steady_number(1000, 999'999);
                break;
            case 6:
                steady(&Random::name);
                text("-");
                steady_number(10, 99);
                break;
            case 7:
                steady_word("ECONNRESET ETIMEDOUT ENOSPC EACCES ");
                break;
            default:
                steady(&Random::name);
                break;
        }
    }

    void prose(std::size_t least, std::size_t most, std::string_view words = english) {
        steady_word(words);
        for (std::size_t left = random_.between(least, most); left > 1; --left) {
            text(" ");
            steady_word(words);
        }
    }

    /// Steady values, and that much of the data, in random order and each after a word of its own.
    void values(const Style& style, std::size_t data_fields) {
        std::string used;
        for (std::size_t left = data_fields + random_.between(1, 3); left > 0; --left) {
            text(style.before_key);
            steady([&](Random& r) {
                std::string key = r.one_of(style.words);
                while (used.find(key) != std::string::npos) key = r.one_of(style.words);
                return key;
            });
            used += pieces_.back().text + " ";
            if (style.before_key == ",\"") {
                member_keys_.push_back(steady_.back());
                steady_.pop_back();
            }
            text(style.after_key);
            if (random_.below(left) < data_fields) {
                data(std::move(unplaced_.back()));
                unplaced_.pop_back();
                --data_fields;
            } else {
                steady_value();
            }
            text(style.after_value);
        }
    }
    void all_values(const Style& style) { values(style, unplaced_.size()); }
    void some_values(const Style& style) { values(style, random_.between(0, unplaced_.size())); }

    void time(std::string_view day) {
        text(day);
        data([](Random& r) { return join({"10:", r.number(10, 59), ":", r.number(10, 59), ".", r.number(100, 999)}); });
    }

    void header() {
        const std::size_t layout = random_.below(4);
        if (layout == 0) {
            time("2031-03-04 ");
            text(" ERROR [pool-1-thread-");
            data([](Random& r) { return r.number(1, 16); });
            text("] com.acme.");
            steady(&Random::name);
            text(".Service - ");
        } else if (layout == 1) {
            time("Mar  4 ");
            text(" ");
            steady_number(1, 9, "node");
            text(" ");
            steady(&Random::name);
            text("[");
            steady_number(1000, 9999);
            text("]: ");
        } else if (layout == 2) {
            time("[2031-03-04 ");
            text("] [");
            steady(&Random::name);
            text("] [error] ");
        }
    }

    void write(Form form) {
        const Style sentence{english, " ", " "};
        const Style pairs{keys, " ", "="};
        if (form != Form::logfmt && form != Form::json) header();
        switch (form) {
            case Form::line:
                prose(2, 5);
                all_values(random_.below(2) == 0 ? sentence : pairs);
                break;
            case Form::logfmt:
                time("time=2031-03-04T");
                text("Z level=error msg=\"");
                prose(2, 5);
                text("\"");
                all_values({keys, " ", "=\"", "\""});
                break;
            case Form::json:
                time(R"({"time":"2031-03-04T)");
                text(R"(Z","level":"error","msg":")");
                prose(2, 5);
                some_values(sentence);
                text("\"");
                all_values({keys, ",\"", "\":\"", "\""});
                text("}");
                break;
            case Form::chinese:
                prose(1, 1, chinese);
                all_values({chinese, "，", random_.below(2) == 0 ? "：" : ""});
                break;
            case Form::japanese:
                prose(1, 1, japanese);
                all_values({japanese, "、", "「", "」"});
                break;
            case Form::korean:
                prose(2, 3, korean);
                all_values({korean, " ", " "});
                break;
            case Form::long_line:
                text("query failed: SELECT id");
                for (int column = 0; column < 80; ++column) text(", t." + random_.names(4, 4, "_"));
                text(" FROM orders t;");
                all_values(pairs);
                break;
            default:
                write_trace(form, sentence, pairs);
                break;
        }
    }

    /// The data is spread over the logger's line, the exception's message and a line after the frames.
    void write_trace(Form form, const Style& sentence, const Style& pairs) {
        const auto message = [&](std::string_view start) {
            text(start);
            prose(2, 3);
            some_values(sentence);
        };
        message("");
        if (form == Form::java) {
            message("\norg.postgresql.util.PSQLException: ERROR: ");
            message("\n  Detail: ");
            text(
                "\n\tat org.postgresql.jdbc.PgStatement.execute(PgStatement.java:496)"
                "\n\tat com.acme.data.Orders.insert(Orders.java:41)"
                "\n\tat com.acme.web.Routes.checkout(Routes.java:17)"
                "\n\tat java.base/java.lang.Thread.run(Thread.java:840)"
                "\nCaused by: java.io.IOException: write failed");
            all_values(pairs);
            text("\n\tat com.acme.data.Journal.append(Journal.java:88)\n\t... 3 more");
        } else if (form == Form::python) {
            message(
                "\nTraceback (most recent call last):"
                "\n  File \"/srv/shop/routes.py\", line 17, in checkout\n    orders.insert(cart)"
                "\n  File \"/srv/shop/orders.py\", line 41, in insert\n    cursor.execute(query, row)"
                "\npsycopg2.errors.UniqueViolation: ");
            text("\nDETAIL:  Key exists");
            all_values(pairs);
        } else {
            message("\nDynamic exception type: boost::wrapexcept<std::runtime_error>\nstd::exception::what: ");
            text(
                "\n 0# shop::Orders::insert(shop::Cart const&) at /src/shop/orders.cpp:41"
                "\n 1# shop::Routes::checkout(shop::Request&) at /src/shop/routes.cpp:17"
                "\n 2# main at /src/shop/main.cpp:9"
                "\n[shop::tag_context*] = order");
            all_values(pairs);
        }
    }

    Random random_;
    std::vector<Source> unplaced_;
    std::vector<Piece> pieces_;
    std::vector<std::size_t> steady_;  // Positions in `pieces_`.
    std::vector<std::size_t> member_keys_;
};

}  // namespace guarantees

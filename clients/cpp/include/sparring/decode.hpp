// msgpack to a tree of values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace sparring::wire {

struct Value {
    enum class Kind : std::uint8_t { nil, boolean, integer, real, text, list, map, other } kind = Kind::nil;
    std::int64_t integer = 0;  // or a boolean
    double real = 0;
    std::string_view text;     // part of the frame
    std::vector<Value> items;  // a map's keys and values alternate
};

class Decoder {
public:
    // nullopt unless the frame is exactly one value.
    static std::optional<Value> parse(std::string_view frame) {
        Decoder decoder(frame);
        auto value = decoder.next(0);
        if (decoder.broken_ || !decoder.rest_.empty()) {
            return std::nullopt;
        }
        return value;
    }

private:
    using Kind = Value::Kind;
    static constexpr int max_depth = 32;

    explicit Decoder(std::string_view frame) : rest_(frame) {}

    // NOLINTNEXTLINE(misc-no-recursion): max_depth bounds it
    Value next(int depth) {
        auto [value, children] = head(static_cast<unsigned>(bits(1)));
        broken_ = broken_ || depth > max_depth || children > rest_.size();
        for (; children > 0 && !broken_; --children) {
            value.items.push_back(next(depth + 1));
        }
        return std::move(value);
    }

    // A value without its items, and how many of those follow.
    std::pair<Value, std::uint64_t> head(unsigned tag) {
        if (tag >= 0x80 && tag <= 0x8f) {
            return {made(Kind::map), 2 * (tag - 0x80)};
        }
        if (tag >= 0x90 && tag <= 0x9f) {
            return {made(Kind::list), tag - 0x90};
        }
        if (tag == 0xdc || tag == 0xdd) {
            return {made(Kind::list), bits(tag == 0xdc ? 2 : 4)};
        }
        if (tag == 0xde || tag == 0xdf) {
            return {made(Kind::map), 2 * bits(tag == 0xde ? 2 : 4)};
        }
        return {scalar(tag), 0};
    }

    Value scalar(unsigned tag) {
        if (tag <= 0x7f || tag >= 0xe0) {
            return made(Kind::integer, with_sign(tag, 1));
        }
        if (tag <= 0xbf) {
            return span(Kind::text, tag - 0xa0);
        }
        if (tag <= 0xc1) {
            broken_ = broken_ || tag == 0xc1;  // which the format never uses
            return made(Kind::nil);
        }
        if (tag <= 0xc3) {
            return made(Kind::boolean, tag - 0xc2);
        }
        if (tag <= 0xc6) {
            return span(Kind::other, bits(1U << (tag - 0xc4)));
        }
        if (tag <= 0xc9) {
            return span(Kind::other, 1 + bits(1U << (tag - 0xc7)));
        }
        if (tag <= 0xcb) {
            return tag == 0xca ? real<float, std::uint32_t>() : real<double, std::uint64_t>();
        }
        if (tag <= 0xcf) {
            const auto number = bits(1U << (tag - 0xcc));
            return number > INT64_MAX ? made(Kind::other) : made(Kind::integer, static_cast<std::int64_t>(number));
        }
        if (tag <= 0xd3) {
            const unsigned width = 1U << (tag - 0xd0);
            return made(Kind::integer, with_sign(bits(width), width));
        }
        return tag <= 0xd8 ? span(Kind::other, 1 + (1U << (tag - 0xd4))) : span(Kind::text, bits(1U << (tag - 0xd9)));
    }

    static Value made(Kind kind, std::int64_t integer = 0) { return {kind, integer, 0, {}, {}}; }

    static std::int64_t with_sign(std::uint64_t number, unsigned width) {
        const auto sign = std::uint64_t{1} << (8 * width - 1);
        return static_cast<std::int64_t>((number ^ sign) - sign);
    }

    template <class Real, class Bits>
    Value real() {
        const auto raw = static_cast<Bits>(bits(sizeof(Bits)));
        Real number = 0;
        std::memcpy(&number, &raw, sizeof number);
        return {Kind::real, 0, number, {}, {}};
    }

    Value span(Kind kind, std::uint64_t size) { return {kind, 0, 0, take(size), {}}; }

    std::uint64_t bits(unsigned width) {
        std::uint64_t number = 0;
        for (const char part : take(width)) {
            number = number << 8U | static_cast<unsigned char>(part);
        }
        return number;
    }

    std::string_view take(std::uint64_t size) {
        if (size > rest_.size()) {
            broken_ = true;
            return {};
        }
        const auto taken = rest_.substr(0, static_cast<std::size_t>(size));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view rest_;
    bool broken_ = false;
};

}  // namespace sparring::wire

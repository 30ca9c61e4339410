// Values to msgpack.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sparring::wire {

class Encoder {
public:
    std::string bytes;

    void put(std::nullopt_t /*nil*/) { head(0xc0, 0, 0); }
    void put(const char* text) { put(std::string_view(text)); }
    void put(std::string_view text) {
        length(text.size(), 0xa0, 32, 0xda);
        bytes.append(text);
    }
    void put(const std::vector<char>& binary) {
        head(0xc6, binary.size(), 4);
        bytes.append(binary.begin(), binary.end());
    }

    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    void put(T number) {
        if constexpr (std::is_same_v<T, bool>) {
            head(number ? 0xc3 : 0xc2, 0, 0);
        } else if constexpr (std::is_integral_v<T>) {
            integer(static_cast<std::int64_t>(number));
        } else {
            real(number);
        }
    }
    template <class T>
    void put(const std::optional<T>& value) {
        value ? put(*value) : put(std::nullopt);
    }
    template <class T>
    void put(const std::vector<T>& values) {
        list(values);
    }
    template <class T, std::size_t Size>
    void put(const std::array<T, Size>& values) {
        list(values);
    }

    // Its items, or its keys and values, are to follow.
    void start_list(std::size_t size) { length(size, 0x90, 16, 0xdc); }
    void start_map(std::size_t size) { length(size, 0x80, 16, 0xde); }

private:
    template <class List>
    void list(const List& values) {
        start_list(values.size());
        for (const typename List::value_type& value : values) {
            put(value);
        }
    }

    void integer(std::int64_t number) {
        const auto bits = static_cast<std::uint64_t>(number);
        if (number >= -32 && number < 128) {
            head(bits, 0, 0);
        } else if (number >= INT16_MIN && number <= INT16_MAX) {
            head(0xd1, bits, 2);
        } else if (number >= INT32_MIN && number <= INT32_MAX) {
            head(0xd2, bits, 4);
        } else {
            head(0xd3, bits, 8);
        }
    }

    // A whole number is shorter as an integer, and the server takes either.
    void real(double number) {
        if (std::isfinite(number) && std::fabs(number) <= INT32_MAX && std::floor(number) == number) {
            integer(static_cast<std::int64_t>(number));
            return;
        }
        std::uint64_t bits = 0;
        std::memcpy(&bits, &number, sizeof bits);
        head(0xcb, bits, 8);
    }

    // A size under `short_limit` is part of the tag. The tag after `tag_16` is for 32 bits.
    void length(std::size_t size, unsigned short_tag, std::size_t short_limit, unsigned tag_16) {
        if (size < short_limit) {
            head(short_tag + size, 0, 0);
        } else if (size <= UINT16_MAX) {
            head(tag_16, size, 2);
        } else {
            head(tag_16 + 1, size, 4);
        }
    }

    void head(std::uint64_t tag, std::uint64_t bits, unsigned width) {
        bytes.push_back(static_cast<char>(tag));
        for (unsigned left = width; left > 0; --left) {
            bytes.push_back(static_cast<char>(bits >> (8 * (left - 1))));
        }
    }
};

}  // namespace sparring::wire

// As much of msgpack as ticks and replies take. As Python objects, their columns cost more than the bots did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sparring::msgpack {

enum class Type : std::uint8_t { kNil, kBoolean, kInteger, kFloat, kString, kBin, kList, kMap };

// A scalar, or the head of a list or a map, whose entries come next.
struct Item {
    Type type = Type::kNil;
    double number = 0;       // of a boolean, an integer or a float
    std::uint64_t size = 0;  // of a list or a map; and an integer's exact bits, in two's complement
    std::string_view bytes;  // of a string or a bin
};

std::string_view name_of(Type type);

// Take one item, or one whole value, from the front of `rest`. Both throw BadMessage rather than read past its end.
Item take(std::string_view& rest);
std::string_view take_value(std::string_view& rest);

// Writes each value in its shortest form, into room that the caller has made: 9 bytes at most, beyond a string's own.
struct Writer {
    char* at = nullptr;

    void raw(std::string_view bytes);
    void boolean(bool value);
    void integer(std::int64_t value);
    void number(double value);
    void string(std::string_view text);
    void bin_head(std::size_t bytes);
    void list_head(std::size_t entries);
    void map_head(std::size_t entries);
};

}  // namespace sparring::msgpack

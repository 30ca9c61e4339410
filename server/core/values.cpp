#include "values.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <sstream>

namespace sparring {
namespace {

using msgpack::Item;
using msgpack::take;
using msgpack::Type;

std::size_t packed_size(const Column& column) { return column.kind == Kind::kBoolean ? 1 : 4 * width(column); }

double unpack(Kind kind, const char* bytes) {
    if (kind == Kind::kBoolean) {
        return bytes[0] == 0 ? 0 : 1;
    }
    std::uint32_t bits = 0;
    for (std::size_t byte = 0; byte < sizeof bits; ++byte) {
        bits |= std::uint32_t{static_cast<unsigned char>(bytes[byte])} << (8 * byte);
    }
    if (kind == Kind::kInteger) {
        return bit_cast<std::int32_t>(bits);
    }
    return bit_cast<float>(bits);
}

void put(const Destination& to, std::size_t row, const Column& column, std::size_t axis, double value) {
    char* cell = static_cast<char*>(to.first) + row * to.stride + column.offset + axis * sizeof value;
    std::memcpy(cell, &value, sizeof value);
}

void read_packed(const Destination& to, const Column& column, std::string_view bytes) {
    const std::size_t size = packed_size(column);
    if (bytes.size() != to.count * size) {
        refuse(column.name, "a bin of " + std::to_string(bytes.size()) + " bytes, for " + std::to_string(to.count) +
                                " " + std::string(to.noun) + "s of " + std::to_string(size) + " bytes each");
    }
    for (std::size_t row = 0; row < to.count; ++row) {
        for (std::size_t axis = 0; axis < width(column); ++axis) {
            put(to, row, column, axis, unpack(column.kind, &bytes[row * size + axis * 4]));
        }
    }
}

void read_entries(const Destination& to, const Column& column, std::string_view rest) {
    for (std::size_t row = 0; row < to.count; ++row) {
        if (width(column) > 1) {
            if (const Item entry = take(rest); entry.type != Type::kList || entry.size != width(column)) {
                const std::string size = column.kind == Kind::kVector ? "three" : std::to_string(width(column));
                refuse(column.name, "each entry must be a list of " + size + " numbers");
            }
        }
        for (std::size_t axis = 0; axis < width(column); ++axis) {
            put(to, row, column, axis, number_in(column.name, take(rest), column.kind == Kind::kBoolean));
        }
    }
}

}  // namespace

std::string describe(const Item& item) {
    if (item.type != Type::kString) {
        return std::string(name_of(item.type));
    }
    std::string text(item.bytes.substr(0, 64));
    std::replace_if(text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return "'" + text + "'";
}

std::string describe(double number) {
    std::ostringstream text;
    text.precision(15);
    text << number;
    return text.str();
}

double number_in(std::string_view field, const Item& item, bool boolean) {
    if (item.type != Type::kFloat && item.type != Type::kInteger && (item.type != Type::kBoolean || !boolean)) {
        refuse(field, describe(item) + " is not " + (boolean ? "a boolean" : "a number"));
    }
    return item.number;
}

std::size_t count_ids(std::string_view column) {
    const Item head = head_of(column);
    return head.type == Type::kList ? static_cast<std::size_t>(head.size) : head.bytes.size() / sizeof(std::int32_t);
}

void read_column(const Destination& to, const Column& column, std::string_view value) {
    const Item head = take(value);
    if (head.type == Type::kBin) {
        read_packed(to, column, head.bytes);
    } else if (head.type != Type::kList) {
        refuse(column.name, "a column is a list or a bin, with an entry per " + std::string(to.noun));
    } else if (head.size != to.count) {
        refuse(column.name, std::to_string(head.size) + " entries, but id has " + std::to_string(to.count));
    } else {
        read_entries(to, column, value);
    }
}

}  // namespace sparring

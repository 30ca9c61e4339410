#include "values.hpp"

#include <algorithm>
#include <cmath>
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
    if (kind == Kind::kInteger || kind == Kind::kId) {
        return bit_cast<std::int32_t>(bits);
    }
    return bit_cast<float>(bits);
}

void put(const Destination& to, std::size_t row, const Column& column, std::size_t axis, double value) {
    char* cell = static_cast<char*>(to.first) + row * to.stride + column.offset + axis * sizeof value;
    std::memcpy(cell, &value, sizeof value);
}

// The head of a column that has `count` entries. A list's entries are left in `value`.
Item take_head(const Column& column, std::string_view& value, std::size_t count, std::string_view noun) {
    const Item head = take(value);
    if (head.type == Type::kBin) {
        if (const std::size_t size = packed_size(column); head.bytes.size() != count * size) {
            refuse(column.name, "a bin of " + std::to_string(head.bytes.size()) + " bytes, for " +
                                    std::to_string(count) + " " + std::string(noun) + "s of " + std::to_string(size) +
                                    " bytes each");
        }
    } else if (head.type != Type::kList) {
        refuse(column.name, "a column is a list or a bin, with an entry per " + std::string(noun));
    } else if (head.size != count) {
        refuse(column.name, std::to_string(head.size) + " entries, but id has " + std::to_string(count));
    }
    return head;
}

void read_packed(const Destination& to, const Column& column, std::string_view bytes) {
    const std::size_t size = packed_size(column);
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

std::optional<Id> id_in(std::string_view field, const Item& item) {
    if (item.type == Type::kInteger) {
        const auto id = bit_cast<Id>(item.size);
        return (id < 0) == (item.number < 0) ? std::optional{id} : std::nullopt;
    }
    const double number = number_in(field, item);
    const bool exact = std::abs(number) <= kMaxFloatId && number == std::floor(number);
    return exact ? std::optional{static_cast<Id>(number)} : std::nullopt;
}

Id somebody_in(std::string_view field, const Item& item) {
    const auto id = id_in(field, item);
    if (!id) {
        const std::string number = item.type == Type::kInteger ? std::to_string(item.size) : describe(item.number);
        refuse(field, number + " is not " + std::string(kIdRule));
    }
    if (*id == kNobody) {
        refuse(field, std::string(kNobodyRule));
    }
    return *id;
}

std::size_t count_ids(std::string_view column) {
    const Item head = head_of(column);
    return head.type == Type::kList ? static_cast<std::size_t>(head.size) : head.bytes.size() / sizeof(std::int32_t);
}

IdColumn open_ids(const Column& column, std::string_view value, std::size_t count, std::string_view noun) {
    const Item head = take_head(column, value, count, noun);
    return head.type == Type::kBin ? IdColumn{column.name, head.bytes, true} : IdColumn{column.name, value, false};
}

Item take_id(IdColumn& ids) {
    if (!ids.packed) {
        return take(ids.rest);
    }
    const double number = unpack(Kind::kId, &ids.rest.front());
    ids.rest.remove_prefix(sizeof(std::int32_t));
    return {Type::kInteger, number, static_cast<std::uint64_t>(static_cast<Id>(number)), {}};
}

void read_column(const Destination& to, const Column& column, std::string_view value) {
    const Item head = take_head(column, value, to.count, to.noun);
    head.type == Type::kBin ? read_packed(to, column, head.bytes) : read_entries(to, column, value);
}

}  // namespace sparring

#include "message.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "columns.hpp"
#include "msgpack.hpp"

namespace sparring {
namespace {

using msgpack::Item;
using msgpack::take;
using msgpack::take_value;
using msgpack::Type;

constexpr double kMaxTimeS = 1e12;

// A header's field that is left out is null.
struct Fields {
    Item type;
    Item tick;
    Item time;
    Item applied_tick;
    std::array<std::string_view, kColumns.size()> columns;
    Sent sent{};
};

Item head_of(std::string_view value) { return take(value); }

std::string_view text_of(const Item& item) { return item.type == Type::kString ? item.bytes : ""; }

bool is_tick_type(const Item& type) { return text_of(type) == "tick" || text_of(type) == "replay"; }

void put_field(Fields& fields, std::string_view key, std::string_view value) {
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        if (kColumns[number].name == key) {
            fields.columns[number] = value;
            fields.sent[number] = true;
            return;
        }
    }
    if (key == "type") {
        fields.type = head_of(value);
    } else if (key == "tick") {
        fields.tick = head_of(value);
    } else if (key == "time") {
        fields.time = head_of(value);
    } else if (key == "applied_tick") {
        fields.applied_tick = head_of(value);
    } else {
        throw UnknownKey("a tick has an unknown key");
    }
}

Fields split_fields(std::string_view rest) {
    const Item map = take(rest);
    if (map.type != Type::kMap) {
        throw BadMessage("a message is a map with a type");
    }
    Fields fields;
    for (std::uint64_t entry = 0; entry < map.size; ++entry) {
        const std::string_view key = text_of(head_of(take_value(rest)));
        put_field(fields, key, take_value(rest));
    }
    if (!rest.empty()) {
        throw BadMessage("trailing bytes after the message: send one msgpack message a binary frame");
    }
    return fields;
}

// A client's value, short and plain enough to repeat in an error.
std::string describe(const Item& item) {
    if (item.type != Type::kString) {
        return std::string(name_of(item.type));
    }
    std::string text(item.bytes.substr(0, 64));
    std::replace_if(text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return "'" + text + "'";
}

double number_in(std::string_view field, const Item& item, bool boolean = false) {
    if (item.type != Type::kFloat && item.type != Type::kInteger && (item.type != Type::kBoolean || !boolean)) {
        refuse(field, describe(item) + " is not " + (boolean ? "a boolean" : "a number"));
    }
    return item.number;
}

std::int64_t tick_number_in(std::string_view field, const Item& item, std::int64_t low) {
    const double number = item.type == Type::kNil ? kUnsent : number_in(field, item);
    const bool in_range = number >= static_cast<double>(low) && number <= static_cast<double>(kMaxTick);
    // As a double, 2^53 + 1 would round into the range.
    if (!in_range || number != std::floor(number) || item.size > static_cast<std::uint64_t>(kMaxTick)) {
        refuse(field, "it must be a whole number from " + std::to_string(low) + " to " + std::to_string(kMaxTick));
    }
    return static_cast<std::int64_t>(number);
}

Header read_header(const Fields& fields) {
    if (!is_tick_type(fields.type)) {
        refuse("type", "it must be tick or replay");
    }
    Header header{text_of(fields.type) == "replay", tick_number_in("tick", fields.tick, 0), {}, {}};
    if (fields.time.type != Type::kNil) {
        const double time_s = number_in("time", fields.time);
        if (std::isnan(time_s) || std::abs(time_s) > kMaxTimeS) {
            refuse("time", "it must be a number from -1e12 to 1e12");
        }
        header.time_s = time_s;
    }
    if (fields.applied_tick.type != Type::kNil) {
        const std::int64_t applied = tick_number_in("applied_tick", fields.applied_tick, -1);
        if (applied >= header.tick) {
            refuse("applied_tick", std::to_string(applied) + " is not before tick " + std::to_string(header.tick));
        }
        header.applied_tick = applied;
    }
    return header;
}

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

void read_packed(Tick& tick, const Column& column, std::string_view bytes) {
    const std::size_t size = packed_size(column);
    if (bytes.size() != tick.rows.size() * size) {
        refuse(column.name, "a bin of " + std::to_string(bytes.size()) + " bytes, for " +
                                std::to_string(tick.rows.size()) + " bots of " + std::to_string(size) + " bytes each");
    }
    for (std::size_t row = 0; row < tick.rows.size(); ++row) {
        for (std::size_t axis = 0; axis < width(column); ++axis) {
            set_value(tick.rows[row].state, column, axis, unpack(column.kind, &bytes[row * size + axis * 4]));
        }
    }
}

void read_entries(Tick& tick, const Column& column, std::string_view rest) {
    for (Row& row : tick.rows) {
        if (column.kind == Kind::kVector) {
            if (const Item entry = take(rest); entry.type != Type::kList || entry.size != width(column)) {
                refuse(column.name, "each entry must be a list of three numbers");
            }
        }
        for (std::size_t axis = 0; axis < width(column); ++axis) {
            set_value(row.state, column, axis, number_in(column.name, take(rest), column.kind == Kind::kBoolean));
        }
    }
}

void read_column(Tick& tick, const Column& column, std::string_view rest) {
    const Item head = take(rest);
    if (head.type == Type::kBin) {
        read_packed(tick, column, head.bytes);
    } else if (head.type != Type::kList) {
        refuse(column.name, "a column is a list or a bin, with an entry per bot");
    } else if (head.size != tick.rows.size()) {
        refuse(column.name, std::to_string(head.size) + " entries, but id has " + std::to_string(tick.rows.size()));
    } else {
        read_entries(tick, column, rest);
    }
}

std::size_t count_bots(const Item& ids, std::size_t max_bots) {
    const std::uint64_t count =
        ids.type == Type::kList ? ids.size : ids.bytes.size() / packed_size(kColumns[kIdColumn]);
    if (count > max_bots) {
        refuse("id",
               std::to_string(count) + " entries, but a connection has at most " + std::to_string(max_bots) + " bots");
    }
    return static_cast<std::size_t>(count);
}

}  // namespace

bool is_tick(std::string_view message) {
    try {
        const Item map = take(message);
        if (map.type != Type::kMap || map.size > kMaxKeys) {
            return false;
        }
        for (std::uint64_t entry = 0; entry < map.size; ++entry) {
            if (text_of(head_of(take_value(message))) == "type") {
                return is_tick_type(take(message));
            }
            take_value(message);
        }
        return false;
    } catch (const BadMessage&) {
        return false;
    }
}

void read_tick(Tick& tick, std::string_view message, const Convention& convention, std::size_t max_bots) {
    const Fields fields = split_fields(message);
    check_required(fields.sent);
    tick.header = read_header(fields);
    start_rows(tick, count_bots(head_of(fields.columns[kIdColumn]), max_bots));
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        if (fields.sent[number]) {
            read_column(tick, kColumns[number], fields.columns[number]);
        }
    }
    finish_rows(tick, fields.sent, convention);
}

}  // namespace sparring

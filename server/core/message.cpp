#include "message.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "button_message.hpp"
#include "columns.hpp"
#include "msgpack.hpp"
#include "values.hpp"
#include "world_message.hpp"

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
    std::string_view walls;
    std::string_view buttons;
    WorldFields world;
};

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
    } else if (key == "actors") {
        fields.world.actors = value;
    } else if (key == "sees") {
        fields.world.sees = value;
    } else if (key == "hears") {
        fields.world.hears = value;
    } else if (key == kWallsColumn.name) {
        fields.walls = value;
    } else if (key == "buttons") {
        fields.buttons = value;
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

std::int64_t tick_number_in(std::string_view field, const Item& item, std::int64_t low) {
    const double number = item.type == Type::kNil ? kUnsent : number_in(field, item);
    const bool in_range = number >= static_cast<double>(low) && number <= static_cast<double>(kMaxTick);
    // As a double, 2^53 + 1 would round into the range.
    if (!in_range || number != std::floor(number) || (number > 0 && item.size > static_cast<std::uint64_t>(kMaxTick))) {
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

std::size_t count_bots(std::string_view ids, std::size_t max_bots) {
    const std::size_t count = count_ids(ids);
    if (count > max_bots) {
        refuse("id",
               std::to_string(count) + " entries, but a connection has at most " + std::to_string(max_bots) + " bots");
    }
    return count;
}

// Nothing, if the row is at fault for it.
std::optional<Id> take_other_id(IdColumn& ids, Row& row, std::size_t column) {
    const Item entry = take_id(ids);
    const auto id = id_in(ids.name, entry);
    if (!id && !row.bad_id) {
        row.bad_id = Fault{row.id, &kColumns[column], entry.number};
    }
    return id;
}

void read_ids(Tick& tick, std::size_t column, std::string_view value) {
    IdColumn ids = open_ids(kColumns[column], value, tick.rows.size(), "bot");
    for (Row& row : tick.rows) {
        if (column == kIdColumn) {
            row.id = somebody_in(ids.name, take_id(ids));
        } else if (column == kTargetIdColumn) {
            row.state.target_id = {take_other_id(ids, row, column).value_or(kNobody)};
        } else {
            row.state.hurt_by = take_other_id(ids, row, column);
        }
    }
}

void read_states(Tick& tick, const Fields& fields) {
    Readings* first = tick.rows.empty() ? nullptr : &tick.rows[0].state;
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        if (!fields.sent[number]) {
            continue;
        }
        if (kColumns[number].kind == Kind::kId) {
            read_ids(tick, number, fields.columns[number]);
        } else {
            read_column({first, sizeof(Row), tick.rows.size(), "bot"}, kColumns[number], fields.columns[number]);
        }
    }
}

void read_walls(Tick& tick, std::string_view column) {
    void* first = nullptr;
    for (Row& row : tick.rows) {
        WallDistances& walls = row.senses.walls.emplace();
        first = first == nullptr ? walls.data() : first;
    }
    read_column({first, sizeof(Row), tick.rows.size(), "bot"}, kWallsColumn, column);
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
    const bool has_sight = !fields.world.sees.empty();
    if (!fields.world.actors.empty() && !has_sight && !fields.sent[kTargetIdColumn]) {
        refuse("missing columns", "sees");
    }
    check_required(fields.sent, has_sight);
    tick.header = read_header(fields);
    start_rows(tick, count_bots(fields.columns[kIdColumn], max_bots));
    read_states(tick, fields);
    tick.has_walls = !fields.walls.empty();
    if (tick.has_walls) {
        read_walls(tick, fields.walls);
    }
    read_own_buttons(tick, fields.buttons);
    read_world(tick, fields.world, convention);
    finish_rows(tick, fields.sent, convention);
}

}  // namespace sparring

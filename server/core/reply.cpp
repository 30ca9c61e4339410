#include "reply.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "msgpack.hpp"
#include "timing.hpp"

namespace sparring {
namespace {

constexpr std::size_t kHeaderFields = 4;
constexpr std::size_t kFixedColumns = 7;

std::size_t count_columns(const ReplyFormat& format, const Actions& actions) {
    return kFixedColumns + format.buttons.size() + (actions.has_targets ? 1 : 0) + (actions.has_skills ? 1 : 0) +
           (actions.has_weapons ? 1 : 0);
}

// Rounding to float32 must not carry a yaw past half a turn.
constexpr double kJustUnderOne = 1 - 0x1p-23;

// Writes each column as a list, or as a bin.
struct ColumnWriter {
    msgpack::Writer out;
    bool packed = false;

    void column(std::string_view name, std::size_t rows, std::size_t packed_row_bytes) {
        out.string(name);
        packed ? out.bin_head(rows * packed_row_bytes) : out.list_head(rows);
    }

    void list(std::size_t length) {
        if (!packed) {
            out.list_head(length);
        }
    }

    void little_endian(std::uint32_t value, unsigned bytes = 4) {
        for (unsigned place = 0; place < bytes; ++place) {
            *out.at++ = static_cast<char>((value >> (8 * place)) & 0xffU);
        }
    }

    // A bin has int32s, so a column with a wider id is always a list.
    template <class Entry, class IdOf>
    void ids(std::string_view name, const std::vector<Entry>& entries, IdOf id_of) {
        const auto fits = [&](const Entry& entry) { return id_of(entry) == static_cast<std::int32_t>(id_of(entry)); };
        const bool as_bin = packed && std::all_of(entries.begin(), entries.end(), fits);
        out.string(name);
        as_bin ? out.bin_head(4 * entries.size()) : out.list_head(entries.size());
        for (const Entry& entry : entries) {
            as_bin ? little_endian(static_cast<std::uint32_t>(id_of(entry))) : out.integer(id_of(entry));
        }
    }

    void number(double value) {
        packed ? little_endian(bit_cast<std::uint32_t>(static_cast<float>(value))) : out.number(value);
    }
    void angle(double value) { number(packed ? value * kJustUnderOne : value); }
    void flag(bool value) { packed ? little_endian(value ? 1 : 0, 1) : out.boolean(value); }
};

std::size_t plan_length(const Actions& actions) { return static_cast<std::size_t>(actions.plan_ticks); }

void write_views(ColumnWriter& writer, const Actions& actions, const Convention& convention) {
    const std::size_t rows = actions.ids.size();
    const std::size_t plan = plan_length(actions);
    const auto view = [&](std::size_t row, std::size_t ahead) {
        return to_game(convention, actions.views[row * (1 + plan) + ahead]);
    };
    for (const auto& [name, axis] : {std::pair{"yaw", &Angles::yaw}, {"pitch", &Angles::pitch}}) {
        writer.column(name, rows, 4);
        for (std::size_t row = 0; row < rows; ++row) {
            writer.angle(view(row, 0).*axis);
        }
    }
    for (const auto& [name, axis] : {std::pair{"plan_yaw", &Angles::yaw}, {"plan_pitch", &Angles::pitch}}) {
        writer.column(name, rows, 4 * plan);
        for (std::size_t row = 0; row < rows; ++row) {
            writer.list(plan);
            for (std::size_t ahead = 1; ahead <= plan; ++ahead) {
                writer.angle(view(row, ahead).*axis);
            }
        }
    }
}

void write_inputs(ColumnWriter& writer, const Actions& actions, const ReplyFormat& format) {
    for (const auto& [name, axis] : {std::pair{"move_forward", &Inputs::forward}, {"move_right", &Inputs::right}}) {
        writer.column(name, actions.ids.size(), 4);
        for (const Inputs& inputs : actions.inputs) {
            writer.number(inputs.*axis);
        }
    }
    for (const auto& [name, button] : format.buttons) {
        writer.column(name, actions.ids.size(), 1);
        for (std::size_t row = 0; row < actions.ids.size(); ++row) {
            writer.flag(button < kButtons ? actions.inputs[row].buttons[button] > 0
                                          : actions.own_buttons.at(row).test(button - kButtons));
        }
    }
}

void write_notes(ColumnWriter& writer, const Actions& actions) {
    if (actions.has_targets) {
        writer.ids("target_id", actions.notes, [](const Notes& notes) { return notes.target_id; });
    }
    if (actions.has_weapons) {
        writer.ids("weapon", actions.notes, [](const Notes& notes) { return Id{notes.weapon}; });
    }
    if (actions.has_skills) {
        writer.column("skill", actions.notes.size(), 4);
        for (const Notes& notes : actions.notes) {
            writer.number(notes.skill);
        }
    }
}

// No value or head takes more than 9 bytes, and none of our own keys more than 16.
std::size_t room_for(const ReplyFormat& format, const ReplyHeader& header, const Actions& actions) {
    const std::size_t columns = count_columns(format, actions);
    std::size_t room = header.more.size() + 32 * (kHeaderFields + columns);
    for (const auto& [name, button] : format.buttons) {
        room += name.size();
    }
    return room + 9 * actions.ids.size() * (columns + 2 * plan_length(actions));
}

}  // namespace

void reserve(Actions& actions, std::size_t bots) {
    actions.ids.reserve(bots);
    actions.views.reserve(bots * (1 + kMaxPlanTicks));
    actions.inputs.reserve(bots);
    actions.own_buttons.reserve(bots);
    actions.notes.reserve(bots);
}

void clear(Actions& actions, int plan_ticks) {
    actions.plan_ticks = plan_ticks;
    actions.ids.clear();
    actions.views.clear();
    actions.inputs.clear();
    actions.own_buttons.clear();
    actions.notes.clear();
    actions.has_targets = actions.has_skills = actions.has_weapons = false;
}

std::string_view pack_reply(std::string& buffer, const ReplyFormat& format, const ReplyHeader& header,
                            const Actions& actions) {
    const std::size_t rows = actions.ids.size();
    if (actions.inputs.size() != rows || actions.views.size() != rows * (1 + plan_length(actions))) {
        throw std::invalid_argument("each bot needs its inputs and its views");
    }
    std::string_view more_entries = header.more;
    const msgpack::Item more = msgpack::take(more_entries);
    if (more.type != msgpack::Type::kMap) {
        throw std::invalid_argument("a reply's further fields are a map");
    }
    buffer.resize(std::max(buffer.size(), room_for(format, header, actions)));

    ColumnWriter writer{{buffer.data()}, header.packed};
    msgpack::Writer& out = writer.out;
    out.map_head(kHeaderFields + count_columns(format, actions) + static_cast<std::size_t>(more.size));
    out.string("type");
    out.string("actions");
    out.string("tick");
    out.integer(header.tick);
    writer.ids("id", actions.ids, [](Id id) { return id; });
    write_views(writer, actions, format.convention);
    write_inputs(writer, actions, format);
    write_notes(writer, actions);
    out.string("skipped");
    out.integer(header.skipped);
    out.string("server_ms");
    out.number(std::round(header.server_ms * 1000) / 1000);
    out.raw(more_entries);
    return {buffer.data(), static_cast<std::size_t>(out.at - buffer.data())};
}

}  // namespace sparring

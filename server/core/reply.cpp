#include "reply.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "timing.hpp"

namespace sparring {
namespace {

// The first bytes of msgpack's types.
constexpr unsigned kFixMap = 0x80;
constexpr unsigned kFixArray = 0x90;
constexpr unsigned kFixString = 0xa0;
constexpr unsigned kFalse = 0xc2;
constexpr unsigned kTrue = 0xc3;
constexpr unsigned kBin8 = 0xc4;
constexpr unsigned kFloat64 = 0xcb;
constexpr unsigned kUint8 = 0xcc;
constexpr unsigned kString8 = 0xd9;
constexpr unsigned kArray16 = 0xdc;
constexpr unsigned kMap16 = 0xde;

constexpr std::size_t kFixedColumns = 7;
constexpr std::size_t kLongestName = 255;

// Rounding to float32 must not carry a yaw past half a turn.
constexpr double kJustUnderOne = 1 - 0x1p-23;

// Writes a column as a list or as a bin, into room that has been made for it.
struct Writer {
    char* at = nullptr;
    bool packed = false;

    void byte(std::uint64_t value) { *at++ = static_cast<char>(value & 0xffU); }

    template <std::size_t Bytes>
    void tagged(unsigned tag, std::uint64_t value) {
        std::array<char, 1 + Bytes> bytes{static_cast<char>(tag)};
        for (std::size_t place = 0; place < Bytes; ++place) {
            bytes[Bytes - place] = static_cast<char>((value >> (8 * place)) & 0xffU);
        }
        at = std::copy(bytes.begin(), bytes.end(), at);
    }

    // In the shortest of a type's forms, whose tags follow one another.
    void from_16_bits(unsigned tag, std::uint64_t value) {
        value <= 0xffff ? tagged<2>(tag, value) : tagged<4>(tag + 1, value);
    }
    void from_8_bits(unsigned tag, std::uint64_t value) {
        value <= 0xff ? tagged<1>(tag, value) : from_16_bits(tag + 1, value);
    }

    void little_endian(std::uint32_t value) {
        for (unsigned place = 0; place < 4; ++place) {
            byte(value >> (8 * place));
        }
    }

    void list(std::size_t length) {
        if (!packed) {
            length < 16 ? byte(kFixArray + length) : from_16_bits(kArray16, length);
        }
    }

    void column(std::string_view name, std::size_t rows, std::size_t packed_row_bytes) {
        name.size() < 32 ? byte(kFixString + name.size()) : tagged<1>(kString8, name.size());
        at = std::copy(name.begin(), name.end(), at);
        packed ? from_8_bits(kBin8, rows * packed_row_bytes) : list(rows);
    }

    void id(std::uint32_t value) {
        if (packed) {
            little_endian(value);
        } else {
            value < 128 ? byte(value) : from_8_bits(kUint8, value);
        }
    }

    void number(double value) {
        packed ? little_endian(bit_cast<std::uint32_t>(static_cast<float>(value)))
               : tagged<8>(kFloat64, bit_cast<std::uint64_t>(value));
    }

    void angle(double value) { number(packed ? value * kJustUnderOne : value); }

    void flag(bool value) { packed ? byte(value ? 1 : 0) : byte(value ? kTrue : kFalse); }
};

std::size_t plan_length(const Actions& actions) { return static_cast<std::size_t>(actions.plan_ticks); }

void write_views(Writer& writer, const Actions& actions, const Convention& convention) {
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

void write_inputs(Writer& writer, const Actions& actions, const ReplyFormat& format) {
    for (const auto& [name, axis] : {std::pair{"move_forward", &Inputs::forward}, {"move_right", &Inputs::right}}) {
        writer.column(name, actions.ids.size(), 4);
        for (const Inputs& inputs : actions.inputs) {
            writer.number(inputs.*axis);
        }
    }
    for (const auto& [name, button] : format.buttons) {
        if (name.size() > kLongestName) {
            throw std::invalid_argument("a button's name is too long");
        }
        writer.column(name, actions.ids.size(), 1);
        for (const Inputs& inputs : actions.inputs) {
            writer.flag(inputs.buttons.at(button) > 0);
        }
    }
}

}  // namespace

void reserve(Actions& actions, std::size_t bots) {
    actions.ids.reserve(bots);
    actions.views.reserve(bots * (1 + kMaxPlanTicks));
    actions.inputs.reserve(bots);
}

void clear(Actions& actions, int plan_ticks) {
    actions.plan_ticks = plan_ticks;
    actions.ids.clear();
    actions.views.clear();
    actions.inputs.clear();
}

std::string_view pack_reply(std::string& buffer, std::string_view fields, const Actions& actions,
                            const ReplyFormat& format, bool packed) {
    const std::size_t rows = actions.ids.size();
    if (fields.empty() || (static_cast<unsigned char>(fields[0]) & 0xf0U) != kFixMap) {
        throw std::invalid_argument("a reply's other fields are a msgpack map of at most 15 entries");
    }
    if (actions.inputs.size() != rows || actions.views.size() != rows * (1 + plan_length(actions))) {
        throw std::invalid_argument("each bot needs its inputs and its views");
    }
    // No value takes more than 9 bytes, and no column's name and length more than 16 beyond the name.
    const std::size_t columns = kFixedColumns + format.buttons.size();
    const std::size_t room =
        fields.size() + columns * (kLongestName + 16) + 9 * rows * (columns + 2 * plan_length(actions));
    buffer.resize(std::max(buffer.size(), room));

    Writer writer{buffer.data(), packed};
    const std::size_t entries = columns + (static_cast<unsigned char>(fields[0]) - kFixMap);
    entries < 16 ? writer.byte(kFixMap + entries) : writer.tagged<2>(kMap16, entries);
    writer.at = std::copy(fields.begin() + 1, fields.end(), writer.at);
    writer.column("id", rows, 4);
    for (const std::int32_t id : actions.ids) {
        writer.id(static_cast<std::uint32_t>(id));
    }
    write_views(writer, actions, format.convention);
    write_inputs(writer, actions, format);
    return {buffer.data(), static_cast<std::size_t>(writer.at - buffer.data())};
}

}  // namespace sparring

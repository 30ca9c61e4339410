// The columns of a `tick` message: where each lies in a State, and what it may hold.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "convention.hpp"
#include "state.hpp"
#include "tick.hpp"

namespace sparring {

constexpr double kMaxCoordinate = 1e9;
constexpr double kMaxFloatId = 0x1p53 - 1;  // a larger float stands for several integers

// For a client's errors.
constexpr std::string_view kIdRule = "an id: a signed 64-bit integer, or a whole float below 2^53 in size";
constexpr std::string_view kNobodyRule = "-1 means nobody, so nothing may have it as its id";

enum class Kind : std::uint8_t { kInteger, kNumber, kVector, kBoolean, kId, kRays };
enum class Need : std::uint8_t { kOptional, kRequired };

struct Column {
    std::string_view name;
    std::size_t offset = 0;  // in its struct, in bytes; a column of ids has none
    Kind kind = Kind::kNumber;
    Need need = Need::kOptional;
    double low = -kMaxCoordinate;
    double high = kMaxCoordinate;
};

constexpr Column flag(std::string_view name, std::size_t offset, Need need = Need::kOptional) {
    return {name, offset, Kind::kBoolean, need, 0, 1};
}

constexpr Column id_column(std::string_view name, Need need) {
    return {name, 0, Kind::kId, need, -kMaxFloatId, kMaxFloatId};
}

constexpr Column button(std::string_view name, std::size_t number) {
    return flag(name, offsetof(Readings, inputs.buttons) + number * sizeof(double));
}

// In the order of the cells of Python's state table.
inline constexpr std::array kColumns{
    id_column("id", Need::kRequired),
    id_column("target_id", Need::kRequired),
    Column{"yaw", offsetof(Readings, view.yaw), Kind::kNumber, Need::kRequired},
    Column{"pitch", offsetof(Readings, view.pitch), Kind::kNumber, Need::kRequired},
    Column{"eye", offsetof(Readings, eye), Kind::kVector, Need::kRequired},
    Column{"target", offsetof(Readings, target), Kind::kVector, Need::kRequired},
    Column{"velocity", offsetof(Readings, velocity), Kind::kVector},
    Column{"target_velocity", offsetof(Readings, target_velocity), Kind::kVector},
    Column{"target_height", offsetof(Readings, target_height), Kind::kNumber, Need::kOptional, 1e-9},
    Column{"recoil_yaw", offsetof(Readings, recoil.yaw)},
    Column{"recoil_pitch", offsetof(Readings, recoil.pitch)},
    flag("visible", offsetof(Readings, visible), Need::kRequired),
    flag("projectile", offsetof(Readings, projectile)),
    Column{"move_forward", offsetof(Readings, inputs.forward), Kind::kNumber, Need::kOptional, -1.001, 1.001},
    Column{"move_right", offsetof(Readings, inputs.right), Kind::kNumber, Need::kOptional, -1.001, 1.001},
    button("fire", kFire),
    button("aim_down_sights", kAimDownSights),
    button("crouch", kCrouch),
    button("jump", kJump),
    button("sprint", kSprint),
    flag("fired", offsetof(Readings, events.fired)),
    flag("hit", offsetof(Readings, events.hit)),
    flag("kill", offsetof(Readings, events.kill)),
    flag("died", offsetof(Readings, events.died)),
    Column{"health", offsetof(Readings, health), Kind::kNumber, Need::kOptional, 0, 1},
    Column{"feet", offsetof(Readings, feet), Kind::kVector},
    id_column("hurt_by", Need::kOptional),
};
constexpr std::size_t kIdColumn = 0;
constexpr std::size_t kTargetIdColumn = 1;

// It goes to a row's senses.
inline constexpr Column kWallsColumn{"walls", 0, Kind::kRays, Need::kOptional, 0};

// Which of kColumns a message has.
using Sent = std::array<bool, kColumns.size()>;

constexpr std::size_t width(const Column& column) {
    if (column.kind == Kind::kRays) {
        return kWallRays;
    }
    return column.kind == Kind::kVector ? 3 : 1;
}

// The first of the column's values in this struct that it may not hold.
std::optional<double> invalid_value(const void* cells, const Column& column);

// Refuse the message for a fault in one of its fields.
[[noreturn]] void refuse(std::string_view field, const std::string& reason);

// A tick that describes the world needs no columns for a target, unless it has some of them.
void check_required(const Sent& sent, bool describes_world);

// Empty the tick, and give it so many rows in which nothing was sent.
void start_rows(Tick& tick, std::size_t count);

// Check every value. A bot with a bad one moves from the rows to the faults, and the others become canonical.
void finish_rows(Tick& tick, const Sent& sent, const Convention& convention);

}  // namespace sparring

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

enum class Kind : std::uint8_t { kInteger, kNumber, kVector, kBoolean, kRays };
enum class Need : std::uint8_t { kOptional, kRequired };

struct Column {
    std::string_view name;
    std::size_t offset = 0;  // in its struct, in bytes
    Kind kind = Kind::kNumber;
    Need need = Need::kOptional;
    double low = -kMaxCoordinate;
    double high = kMaxCoordinate;
};

constexpr Column flag(std::string_view name, std::size_t offset, Need need = Need::kOptional) {
    return {name, offset, Kind::kBoolean, need, 0, 1};
}

constexpr Column button(std::string_view name, std::size_t number) {
    return flag(name, offsetof(State, inputs.buttons) + number * sizeof(double));
}

// In the order of a State's fields.
inline constexpr std::array kColumns{
    Column{"id", offsetof(State, id), Kind::kInteger, Need::kRequired, 0, kMaxId},
    Column{"target_id", offsetof(State, target_id), Kind::kInteger, Need::kRequired, kNobody, kMaxId},
    Column{"yaw", offsetof(State, view.yaw), Kind::kNumber, Need::kRequired},
    Column{"pitch", offsetof(State, view.pitch), Kind::kNumber, Need::kRequired},
    Column{"eye", offsetof(State, eye), Kind::kVector, Need::kRequired},
    Column{"target", offsetof(State, target), Kind::kVector, Need::kRequired},
    Column{"velocity", offsetof(State, velocity), Kind::kVector},
    Column{"target_velocity", offsetof(State, target_velocity), Kind::kVector},
    Column{"target_height", offsetof(State, target_height), Kind::kNumber, Need::kOptional, 1e-9},
    Column{"recoil_yaw", offsetof(State, recoil.yaw)},
    Column{"recoil_pitch", offsetof(State, recoil.pitch)},
    flag("visible", offsetof(State, visible), Need::kRequired),
    flag("projectile", offsetof(State, projectile)),
    Column{"move_forward", offsetof(State, inputs.forward), Kind::kNumber, Need::kOptional, -1.001, 1.001},
    Column{"move_right", offsetof(State, inputs.right), Kind::kNumber, Need::kOptional, -1.001, 1.001},
    button("fire", kFire),
    button("aim_down_sights", 1),
    button("crouch", 2),
    button("jump", 3),
    button("sprint", 4),
    flag("fired", offsetof(State, events.fired)),
    flag("hit", offsetof(State, events.hit)),
    flag("kill", offsetof(State, events.kill)),
    flag("died", offsetof(State, events.died)),
    Column{"health", offsetof(State, health), Kind::kNumber, Need::kOptional, 0, 1},
    Column{"feet", offsetof(State, feet), Kind::kVector},
    Column{"hurt_by", offsetof(State, hurt_by), Kind::kInteger, Need::kOptional, kNobody, kMaxId},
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

bool is_valid(const Column& column, double value);

// The first of the column's values in this struct that is not.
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

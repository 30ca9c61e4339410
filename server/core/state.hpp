// What a game says about one bot on one tick.
#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>

#include "geometry.hpp"
#include "id.hpp"

namespace sparring {

constexpr double kUnsent = std::numeric_limits<double>::quiet_NaN();
constexpr double kDefaultHeightM = 1.75;
constexpr double kTeleportMS = 50;  // a position that moves faster than this has jumped, and gives no velocity

// Buttons go by number, and a reply takes their names from its model. The network sees the built-in ones.
constexpr std::size_t kButtons = 5;
constexpr std::size_t kFire = 0;
constexpr std::size_t kAimDownSights = 1;
constexpr std::size_t kCrouch = 2;
constexpr std::size_t kJump = 3;
constexpr std::size_t kSprint = 4;

// A game's own, such as `reload`, have the numbers after those.
constexpr std::size_t kMaxOwnButtons = 16;
constexpr std::size_t kAllButtons = kButtons + kMaxOwnButtons;
using OwnButtons = std::bitset<kMaxOwnButtons>;

struct Inputs {
    double forward = 0;
    double right = 0;
    std::array<double, kButtons> buttons{};
};

constexpr std::size_t kInputs = sizeof(Inputs) / sizeof(double);

// Since the last tick.
struct Events {
    double fired = 0;
    double hit = 0;
    double kill = 0;
    double died = 0;
};

// A state but for its ids. Every field is a double, as in Python's state table. A flag is 0 or 1, and an optional
// column that the game left out is kUnsent.
struct Readings {
    Angles view;
    Vector eye;
    Vector target;
    Vector velocity;
    Vector target_velocity;
    double target_height = 0;
    Angles recoil;
    double visible = 0;
    double projectile = 0;
    Inputs inputs;
    Events events;
    double health = kUnsent;
    Vector feet{kUnsent, kUnsent, kUnsent};
};

static_assert(std::is_trivially_copyable_v<Readings> && std::is_standard_layout_v<Readings>);

struct State : Readings {
    TargetId target_id;
    std::optional<Id> hurt_by;
};

// A struct of doubles, or any other, as the numbers in a row of a table.
template <class Struct>
using Cells = std::array<double, sizeof(Struct) / sizeof(double)>;

template <class To, class From>
To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

inline double sent_or(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }

inline Vector sent_or(Vector value, Vector otherwise) {
    return {sent_or(value.x, otherwise.x), sent_or(value.y, otherwise.y), sent_or(value.z, otherwise.z)};
}

inline Angles recoil_of(const State& state) { return {sent_or(state.recoil.yaw, 0), sent_or(state.recoil.pitch, 0)}; }

}  // namespace sparring

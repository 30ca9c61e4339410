// The binary interface between an ioquake3 server and its game module, as far as this module uses it.
// The module knows the engine and the game only by this layout, and contains none of their code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "points.hpp"

namespace openarena {

using Syscall = std::intptr_t (*)(std::intptr_t, ...);

// What the game asks of the engine.
enum class Service : std::uint8_t {
    kPrint = 0,
    kError = 1,
    kRegisterVariable = 3,
    kReadVariable = 7,
    kReadArgument = 9,
    kLocateGameData = 15,
    kSendToClient = 17,
    kReadConfigString = 19,
    kTrace = 24,
    kContents = 25,
    kMaySee = 26,
    kReadCommand = 36,
    kBotCommand = 211,
};

// What the engine asks of the game.
enum class Call : std::uint8_t {
    kInit = 0,
    kShutdown = 1,
    kClientCommand = 6,
    kRunFrame = 8,
    kConsoleCommand = 9,
    kThinkForBots = 10
};

constexpr int kSetAtStartOnly = 0x10;  // of a console variable

constexpr int kMaxClients = 64;
constexpr int kNoEntity = 1023;
constexpr int kFirstPlayerString = 544;

// What a trace may stop at.
constexpr std::uint32_t kSolid = 0x1;
constexpr std::uint32_t kLavaOrSlime = 0x8U | 0x10U;
constexpr std::uint32_t kWater = 0x20;
constexpr std::uint32_t kPlayerClip = 0x10000;

constexpr double kShortsADegree = 65536.0 / 360;
constexpr std::size_t kPitch = 0;
constexpr std::size_t kYaw = 1;

// A player's inputs for one frame.
struct Command {
    std::int32_t time_ms;
    std::array<std::int32_t, 3> angles;  // in 65,536ths of a turn, less the player's `angle_offsets`
    std::uint32_t buttons;
    std::uint8_t weapon;
    std::int8_t forward;
    std::int8_t right;
    std::int8_t up;
};
static_assert(sizeof(Command) == 24);

constexpr std::uint32_t kAttackButton = 0x1;
constexpr std::uint32_t kUseButton = 0x4;

struct Player {
    std::int32_t command_time_ms;
    std::int32_t movement;  // 0 for one who is alive and in play
    std::array<std::int32_t, 3> unread_1;
    Point origin;
    Point velocity;
    std::array<std::int32_t, 2> unread_2;
    std::int32_t run_speed;
    std::array<std::int32_t, 3> angle_offsets;
    std::int32_t standing_on;
    std::array<std::int32_t, 8> unread_3;
    std::uint32_t flags;
    std::int32_t events;  // a count: each is a step, a jump, a shot or the like
    std::array<std::int32_t, 7> unread_4;
    std::int32_t number;  // another's, while a spectator follows them
    std::int32_t weapon;
    std::int32_t weapon_state;
    Point view;
    std::int32_t eye_height;
    std::int32_t times_hurt;
    std::array<std::int32_t, 3> unread_5;
    std::int32_t health;  // from here to `score` is as OpenArena 0.8.8 has it, and other games differ
    std::array<std::int32_t, 2> unread_6;
    std::uint32_t weapons;  // a bit each
    std::int32_t armour;
    std::array<std::int32_t, 2> unread_7;
    std::int32_t full_health;
    std::array<std::int32_t, 8> unread_8;
    std::int32_t score;
    std::int32_t hits;
    std::int32_t unread_9;
    std::int32_t team;  // 0 for none, 1 red, 2 blue, 3 a spectator
    std::array<std::int32_t, 2> unread_10;
    std::int32_t attacker;
    std::array<std::int32_t, 9> unread_11;
    std::array<std::int32_t, 16> powers;
    std::array<std::int32_t, 16> ammo;  // -1 for no limit
    std::array<std::int32_t, 7> unread_12;
};
static_assert(sizeof(Player) == 468 && offsetof(Player, weapon) == 144 && offsetof(Player, health) == 184 &&
              offsetof(Player, score) == 248);

constexpr std::uint32_t kFiringFlag = 0x100;
constexpr std::size_t kInvisibility = 4;

struct Entity {
    std::int32_t number;
    std::int32_t type;
    std::uint32_t flags;
    std::int32_t motion;  // 0 at rest
    std::array<std::int32_t, 36> unread_1;
    std::int32_t model;  // for an item, its kind
    std::array<std::int32_t, 11 + 52> unread_2;
    std::int32_t in_world;
    std::int32_t unread_3;
    std::uint32_t server_flags;
    std::array<std::int32_t, 2> unread_4;
    Point low;  // the corners of its box, from its origin
    Point high;
    std::int32_t contents;
    std::array<Point, 2> bounds;  // the same corners, in the world
    Point origin;
};
static_assert(offsetof(Entity, model) == 160 && offsetof(Entity, in_world) == 416 && offsetof(Entity, origin) == 488);

constexpr int kItemType = 2;
constexpr int kMoverType = 4;  // a door, a lift or the like
constexpr std::uint32_t kBotFlag = 0x8;

struct Trace {
    std::array<std::int32_t, 2> unread_1;
    float share;  // of the way that was clear
    Point end;
    Point normal;
    std::array<std::int32_t, 3> unread_2;
    std::uint32_t contents;
    std::int32_t entity;
};
static_assert(sizeof(Trace) == 56);

}  // namespace openarena

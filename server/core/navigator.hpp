// One navigating bot, and its team. navigation.cpp says in what order the files that work on them do so.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "items.hpp"
#include "legs.hpp"
#include "scene.hpp"

namespace sparring {

// A map, as one match has it.
struct Site {
    std::string name;
    std::shared_ptr<const Ground> ground;
    std::shared_ptr<const Habits> habits;
    Changes changes;
    std::map<Id, Item> items;
    WeaponWorths weapon_worths;
};

struct Order {
    Goal goal;
    std::vector<Index> enemy_spawns;  // patches
    std::uint64_t seed = 0;
    std::int64_t style = 0;
    double top_m_s = 0;
    double full_m_s = 0;  // what the walker's speeds are shares of, for this body
    bool roams = false;   // it has no goal but those that it chooses
};

// The controls that bear on a trip.
struct Manner {
    double urgency = 0;
    bool pushes = false;
    bool uses_keys = false;
    bool has_stance = false;
    std::vector<Carried> weapons;
};

enum class Quest : std::uint8_t { kAnywhere, kItem, kEnemy };

// A goal that a roaming bot has chosen.
struct Errand {
    Quest quest = Quest::kAnywhere;
    std::optional<Footing> place;
    Id item = kNobody;
    double distance_m = 0;
    double appeal = 0;  // its value over its distance
};

// A link that a bot was about to take.
struct Feat {
    Vector start;
    Vector end;
    double time_s = 0;
};

constexpr double kMissedM = 1.2;  // below both of a link's ends

struct Roaming {
    std::optional<Feat> feat;
    Errand errand;
    double decided_s = kNever;
    bool enemy_is_near = false;
    double clumsiness = 0;
    double sighted_s = kNever;       // when its enemy was last in sight, or hit it
    double going_s = kNever;         // when it was last still on its way
    std::map<Id, double> shunned_s;  // items that it could not take, and when
    std::uint64_t draws = 0;
};

// A footstep as it is carried out.
struct Step {
    double start_s = kNever;
    Vector velocity;
    double yaw_deg = 0;  // at its start
    double turn_deg = 0;
};

struct Steps {
    Gait gait;
    Step before;
    Step latest;
    double next_s = kNever;  // when the next is to start
    std::uint64_t count = 0;
    double drawn_m_s = 0;  // as the walker chose it
    double pitch_deg = 0;
    double view_m = 0;          // how far the floor goes where it looks
    double danger_m = 1e3;      // to the nearest corner that an enemy may come round
    double in_view_s = kNever;  // when the view was last near the walker's
    std::optional<Footing> asked_from;
    std::shared_ptr<std::optional<Bins>> answer = std::make_shared<std::optional<Bins>>();
};

struct Trip {
    std::uint64_t order = 0;  // the serial of the one that the way is for
    double deadline_s = kNever;
    double beyond_goal_m = 0;  // of the way, to the place where it will stop
    bool has_place = false;
    bool arrived = false;
};

struct Progress {
    double least_left_m = 1e9;
    double made_s = 0;   // when that last fell, or the bot had a reason to wait
    double asked_m = 0;  // how far it has tried to walk since
    double waiting_since_s = 0;
    double careful_until_s = kNever;
    double pushy_until_s = kNever;  // it does not keep clear of teammates
    std::optional<Bump> suspect;    // what it is backing away from
    Vector backed_from;
    double troubled_s = kNever;  // since its first setback on this trip
    int setbacks = 0;
    bool stuck = false;
};

// On a link.
struct Crossing {
    std::size_t start = 0;  // the waypoint
    double began_s = 0;
    Vector heading;  // on which it was reached
    bool carried = false;
    double moved_s = began_s;  // when its body last did
    bool astray = false;       // a pad has thrown it some other way, and had best be left to land it
};

// Its way leads to a place where teammates can pass it.
struct Yielding {
    double began_s = 0;
    bool had_arrived = false;
};

enum class Failure : std::uint8_t { kNone, kBotOffMap, kGoalOffMap, kNoWay };

struct Team;

struct Navigator {
    Id id = 0;
    Team* team = nullptr;
    Order order;
    std::uint64_t serial = 0;
    Manner manner;
    std::optional<Roaming> roaming;

    // As of the last tick that named it.
    double time_s = kNever;
    double tick_s = 0;
    Vector feet;
    Vector eye;
    std::optional<Footing> footing;
    bool has_target = false;
    bool engaged = false;
    bool under_way = false;  // its body has been seen to move

    Way way;  // empty if it has none
    bool needs_way = true;
    double searched_s = kNever;
    Vector searched_from;
    std::uint64_t changes_seen = 0;
    double followed_s = kNever;
    Failure failure = Failure::kNone;
    Trip trip;
    Progress progress;
    std::optional<Crossing> crossing;
    std::optional<Yielding> yielding;

    Steps steps;
    Vector wanted;  // the velocity, on this tick
    Legs legs;
    std::optional<Steering> sent;
    std::optional<Vector> watch;

    double routed_s = kNever;
    std::size_t routed_area = 0;
    bool owes_route = false;
};

struct Team {
    Site* site = nullptr;
    std::vector<Navigator*> members;
    Danger danger;
    std::vector<Bump> bumps;
};

// A bot that no tick has named for this long is nothing to its team.
constexpr double kAbsentS = 1;

inline const Ground& ground_of(const Navigator& bot) { return *bot.team->site->ground; }
inline const Changes& changes_of(const Navigator& bot) { return bot.team->site->changes; }
inline bool has_way(const Navigator& bot) { return !bot.way.points.empty(); }
inline bool is_going(const Navigator& bot) { return has_way(bot) && !bot.trip.arrived; }
inline double to_goal_m(const Navigator& bot) { return bot.way.left_m - bot.trip.beyond_goal_m; }

inline bool is_mate(const Navigator& bot, const Navigator& other) {
    return &other != &bot && other.footing && bot.time_s - other.time_s < kAbsentS;
}

inline bool shares_goal(const Navigator& bot, const Navigator& other) {
    return bot.order.goal.name == other.order.goal.name;
}

}  // namespace sparring

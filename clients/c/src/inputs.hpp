// The caller's arguments as the C++ client's. Whatever is wrong with one throws std::invalid_argument.
#pragma once

#include "sdk.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <sparring/controls.hpp>
#include <sparring/navigation.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "api.hpp"

namespace sparring_c {

// Where each struct ended in the first release. These stay as they are when a struct grows.
constexpr std::size_t first_options_size = offsetof(sparring_options, max_unanswered_ticks) + sizeof(std::int32_t);
constexpr std::size_t first_state_size = offsetof(sparring_state, walls) + 8 * sizeof(double);
constexpr std::size_t first_actor_size = offsetof(sparring_actor, height) + sizeof(double);
constexpr std::size_t first_tick_size = offsetof(sparring_tick, time) + sizeof(double);
constexpr std::size_t first_order_size = offsetof(sparring_order, speed) + sizeof(double);
constexpr std::size_t first_item_size = offsetof(sparring_item, map) + sizeof(const char*);

template <class T>
T* needed(T* pointer, const char* name) {
    if (pointer == nullptr) {
        throw std::invalid_argument(std::string(name) + " is NULL");
    }
    return pointer;
}

template <class T>
std::vector<T> read_list(const T* first, std::size_t count, const char* name) {
    return count == 0 ? std::vector<T>() : std::vector<T>(needed(first, name), first + count);
}

// A struct from a program built with an older or newer header. Fields that the program lacks read as zero, and those
// that the library lacks must be.
template <class T>
T read_struct(const T* given, std::size_t first_size, const char* name) {
    const std::size_t size = needed(given, name)->size;
    if (size < first_size || size > 4096) {
        throw std::invalid_argument(std::string(name) + " has the wrong size: make it with its _init function");
    }
    const auto* bytes = reinterpret_cast<const char*>(given);
    const auto known = std::min(size, sizeof(T));
    if (std::any_of(bytes + known, bytes + size, [](char each) { return each != 0; })) {
        throw std::invalid_argument(std::string(name) + " uses a field that is newer than this library");
    }
    T copy{};
    std::memcpy(&copy, given, known);
    return copy;
}

template <class T>
std::vector<T> read_structs(const T* first, std::size_t count, std::size_t first_size, const char* name) {
    std::vector<T> all;
    for (const T* next = first; all.size() < count;) {
        all.push_back(read_struct(next, first_size, name));
        next = reinterpret_cast<const T*>(reinterpret_cast<const char*>(next) + next->size);
    }
    return all;
}

inline std::optional<std::string> read_optional(const char* text) {
    return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

inline Vector read_vector(const double* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

inline double read_wait(double wait_s) {
    if (std::isnan(wait_s) || wait_s < 0) {
        throw std::invalid_argument("wait_s must be 0 or more");
    }
    return wait_s;
}

template <class T>
std::optional<T> only_if(bool condition, const T& value) {
    return condition ? std::optional<T>(value) : std::nullopt;
}

inline Options read_options(const sparring_options* pointer) {
    const auto given = read_struct(pointer, first_options_size, "options");
    if (!std::isfinite(given.tick_rate) || given.tick_rate <= 0) {
        throw std::invalid_argument("tick_rate must be above 0");
    }
    if (given.max_unanswered_ticks < 1) {
        throw std::invalid_argument("max_unanswered_ticks must be 1 or more");
    }
    Options options;
    options.url = read_optional(given.url).value_or(options.url);
    options.engine = needed(given.engine, "engine");
    options.tick_rate = given.tick_rate;
    options.units_per_metre = only_if(given.units_per_metre != 0, given.units_per_metre);
    options.model = read_optional(given.model);
    options.token = read_optional(given.token);
    options.plan_ticks = given.plan_ticks;
    options.max_unanswered_ticks = given.max_unanswered_ticks;
    return options;
}

template <class Fields>
void set_control(Fields& fields, const std::string& key, const sparring_control& control) {
    switch (control.kind) {
        case SPARRING_CLEAR:
            fields.set(key, std::nullopt);
            break;
        case SPARRING_NUMBER:
            fields.set(key, control.number);
            break;
        case SPARRING_TEXT:
            fields.set(key, needed(control.text, "a control's text"));
            break;
        case SPARRING_FLAG:
            fields.set(key, control.number != 0);
            break;
        default:
            throw std::invalid_argument(std::string(control.name) + " has an unknown kind");
    }
}

// Takes a control named weapons.ID.KEY.
inline void set_weapon_key(std::map<int, WeaponOptions>& weapons, const std::string& name,
                           const sparring_control& control) {
    int id = 0;
    const auto [end, error] = std::from_chars(name.data() + name.find('.') + 1, name.data() + name.size(), id);
    if (error != std::errc() || *end != '.') {
        throw std::invalid_argument(name + " must have a weapon's id and a key, as in weapons.5.speed");
    }
    set_control(weapons[id].id(id), end + 1, control);
}

// The server checks the names and values, so a new control needs no new library.
inline Controls read_controls(const sparring_control* first, std::size_t count) {
    Controls controls;
    std::map<std::string, wire::Map> groups;
    std::map<int, WeaponOptions> weapons;
    for (const auto& control : read_list(first, count, "controls")) {
        const std::string name = needed(control.name, "a control's name");
        const auto dot = name.find('.');
        const auto whole = name.substr(0, dot);
        if (whole == "id" || whole == "seed" || whole == "player") {
            throw std::invalid_argument(whole + " is an argument, not a control");
        }
        if (dot == std::string::npos) {
            set_control(controls, name, control);
        } else if (whole == "weapons") {
            set_weapon_key(weapons, name, control);
        } else if (whole != "thresholds") {
            set_control(groups[whole], name.substr(dot + 1), control);
        } else if (control.kind == SPARRING_NUMBER) {
            controls.threshold(name.substr(dot + 1), control.number);
        } else {
            throw std::invalid_argument(name + " must be a number");
        }
    }
    for (const auto& [name, parts] : groups) {
        controls.set(name, parts);
    }
    std::vector<WeaponOptions> carried;
    std::transform(weapons.begin(), weapons.end(), std::back_inserter(carried),
                   [](const auto& each) { return each.second; });
    return carried.empty() ? controls : controls.weapons(carried);
}

inline bool has(std::uint64_t bits, std::uint64_t bit) { return (bits & bit) != 0; }

inline BotState read_state(const sparring_state& given) {
    if ((given.flags & ~given.given) != 0) {
        throw std::invalid_argument("state " + std::to_string(given.id) + " has a bit in flags that is not in given");
    }
    const auto field = [&](std::uint64_t bit, const auto& value) { return only_if(has(given.given, bit), value); };
    const auto flag = [&](std::uint64_t bit) { return field(bit, has(given.flags, bit)); };
    BotState state;
    state.id = given.id;
    state.yaw = given.yaw;
    state.pitch = given.pitch;
    state.eye = read_vector(given.eye);
    state.target_id = given.target_id;
    state.target = read_vector(given.target);
    state.visible = given.visible != 0;
    state.sees = read_list(given.sees, given.sees_count, "sees");
    state.hears = read_list(given.hears, given.hears_count, "hears");
    state.hurt_by = given.hurt_by;
    for (const char* name : read_list(given.own_buttons, given.own_button_count, "own_buttons")) {
        state.buttons.emplace_back(needed(name, "one of own_buttons"));
    }
    state.fire = flag(SPARRING_FIRE);
    state.aim_down_sights = flag(SPARRING_AIM_DOWN_SIGHTS);
    state.crouch = flag(SPARRING_CROUCH);
    state.jump = flag(SPARRING_JUMP);
    state.sprint = flag(SPARRING_SPRINT);
    state.fired = flag(SPARRING_FIRED);
    state.projectile = flag(SPARRING_PROJECTILE);
    state.hit = flag(SPARRING_HIT);
    state.kill = flag(SPARRING_KILL);
    state.died = flag(SPARRING_DIED);
    state.velocity = field(SPARRING_VELOCITY, read_vector(given.velocity));
    state.target_velocity = field(SPARRING_TARGET_VELOCITY, read_vector(given.target_velocity));
    state.target_height = field(SPARRING_TARGET_HEIGHT, given.target_height);
    state.recoil_yaw = field(SPARRING_RECOIL, given.recoil_yaw);
    state.recoil_pitch = field(SPARRING_RECOIL, given.recoil_pitch);
    state.move_forward = field(SPARRING_MOVE, given.move_forward);
    state.move_right = field(SPARRING_MOVE, given.move_right);
    state.health = field(SPARRING_HEALTH, given.health);
    state.feet = field(SPARRING_FEET, read_vector(given.feet));
    std::array<double, 8> walls{};
    std::copy_n(given.walls, walls.size(), walls.begin());
    state.walls = field(SPARRING_WALLS, walls);
    return state;
}

inline ActorState read_actor(const sparring_actor& given) {
    return {given.id, read_vector(given.position), given.team,
            only_if(has(given.given, SPARRING_VELOCITY), read_vector(given.velocity)),
            only_if(has(given.given, SPARRING_HEIGHT), given.height)};
}

struct Step {
    Tick tick;
    std::vector<BotState> states;
    std::optional<double> time;
    ActorStates actors;
};

inline Step read_tick(const sparring_tick* pointer) {
    const auto given = read_struct(pointer, first_tick_size, "tick");
    Step step{given.number, {}, only_if(has(given.given, SPARRING_TIME), given.time), {}};
    for (const auto& state : read_structs(given.states, given.state_count, first_state_size, "a state")) {
        step.states.push_back(read_state(state));
    }
    std::vector<ActorState> actors;
    for (const auto& actor : read_structs(given.actors, given.actor_count, first_actor_size, "an actor")) {
        actors.push_back(read_actor(actor));
    }
    if (has(given.given, SPARRING_ACTORS) || !actors.empty()) {
        step.actors = std::move(actors);
    }
    return step;
}

inline std::pair<Goal, NavigationOptions> read_order(const sparring_order* pointer) {
    const auto given = read_struct(pointer, first_order_size, "order");
    NavigationOptions options;
    options.map = read_optional(given.map);
    options.team = only_if(given.team != SPARRING_NO_TEAM, given.team);
    options.speed = only_if(given.speed != 0, given.speed);
    for (const char* region : read_list(given.enemy_spawns, given.enemy_spawn_count, "enemy_spawns")) {
        options.enemy_spawns.emplace_back(needed(region, "one of enemy_spawns"));
    }
    return {given.region != nullptr ? Goal(std::string(given.region)) : Goal(read_vector(given.point)), options};
}

}  // namespace sparring_c

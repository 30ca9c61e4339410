// Bots' states to a tick's columns, and a reply's columns to bots' plans.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring::wire {

inline Map stamped(const std::string& type, Tick tick, std::optional<double> time) {
    auto result = message(type).set("tick", tick);
    if (time) result.set("time", *time);
    return result;
}

// Returns the name of an optional field that only some of the states have, if there is one.
inline std::optional<std::string> write_columns(const std::vector<BotState>& states, Map& tick) {
    std::optional<std::string> partial;
    const auto required = [&](const char* name, auto field) {
        std::vector<std::decay_t<decltype(BotState().*field)>> column;
        for (const auto& state : states) column.push_back(state.*field);
        tick.set(name, column);
    };
    const auto optional = [&](const char* name, auto field) {
        std::size_t given = 0;
        for (const auto& state : states) given += (state.*field).has_value();
        if (given == 0) return;
        if (given < states.size()) partial = name;
        required(name, field);
    };
    required("id", &BotState::id);
    required("yaw", &BotState::yaw);
    required("pitch", &BotState::pitch);
    required("eye", &BotState::eye);
    required("target_id", &BotState::target_id);
    required("target", &BotState::target);
    required("visible", &BotState::visible);
    optional("velocity", &BotState::velocity);
    optional("target_velocity", &BotState::target_velocity);
    optional("target_height", &BotState::target_height);
    optional("recoil_yaw", &BotState::recoil_yaw);
    optional("recoil_pitch", &BotState::recoil_pitch);
    optional("move_forward", &BotState::move_forward);
    optional("move_right", &BotState::move_right);
    optional("fired", &BotState::fired);
    optional("projectile", &BotState::projectile);
    optional("fire", &BotState::fire);
    optional("aim_down_sights", &BotState::aim_down_sights);
    optional("crouch", &BotState::crouch);
    optional("jump", &BotState::jump);
    optional("sprint", &BotState::sprint);
    optional("hit", &BotState::hit);
    optional("kill", &BotState::kill);
    optional("died", &BotState::died);
    return partial;
}

// Each bot's actions for the ticks after the reply's own, in order.
inline std::map<Id, std::vector<Action>> read_plans(const msgpack::object& reply) {
    using Numbers = std::vector<double>;
    const auto ids = get<std::vector<Id>>(reply, "id");
    const auto button = [&](const char* name) { return get_or(reply, name, std::vector<bool>(ids.size())); };
    const auto yaw = get<Numbers>(reply, "yaw"), pitch = get<Numbers>(reply, "pitch");
    const auto plan_yaw = get<std::vector<Numbers>>(reply, "plan_yaw");
    const auto plan_pitch = get<std::vector<Numbers>>(reply, "plan_pitch");
    const auto forward = get<Numbers>(reply, "move_forward"), right = get<Numbers>(reply, "move_right");
    const auto fire = button("fire"), sights = button("aim_down_sights"), crouch = button("crouch");
    const auto jump = button("jump"), sprint = button("sprint");

    std::map<Id, std::vector<Action>> plans;
    for (std::size_t row = 0; row < ids.size(); ++row) {
        Action action{true,         yaw.at(row),    pitch.at(row),  forward.at(row), right.at(row),
                      fire.at(row), sights.at(row), crouch.at(row), jump.at(row),    sprint.at(row)};
        auto& plan = plans[ids[row]] = {action};
        for (std::size_t later = 0; later < plan_yaw.at(row).size(); ++later) {
            action.yaw = plan_yaw[row][later];
            action.pitch = plan_pitch.at(row).at(later);
            ++action.late_ticks;
            plan.push_back(action);
        }
    }
    return plans;
}

inline Fault read_fault(const msgpack::object& error) {
    return {get<std::string>(error, "code"), get<std::string>(error, "message"),
            get_or(error, "id", std::optional<Id>())};
}

}  // namespace sparring::wire

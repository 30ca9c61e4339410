// Bots' states to a tick's columns, and a reply's columns to bots' plans.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring::wire {

inline Map stamped(const std::string& type, Tick tick, std::optional<double> time) {
    auto result = message(type).set("tick", tick);
    if (time) result.set("time", *time);
    return result;
}

// Writes a field of each row as a column.
template <class Row>
struct ColumnWriter {
    const std::vector<Row>& rows;
    Map& columns;
    std::optional<std::string> partial{};  // an optional field that only some of the rows have

    template <class Test>
    bool any(Test test) const {
        return std::any_of(rows.begin(), rows.end(), test);
    }

    template <class T>
    void required(const char* name, T Row::* field) {
        std::vector<T> column;
        for (const auto& row : rows) column.push_back(row.*field);
        columns.set(name, column);
    }

    template <class T>
    void optional(const char* name, std::optional<T> Row::* field) {
        if (!any([&](const Row& row) { return (row.*field).has_value(); })) return;
        if (any([&](const Row& row) { return !(row.*field).has_value(); })) partial = name;
        required(name, field);
    }
};

// Returns what is wrong with the actors, if anything.
inline std::optional<std::string> write_actors(const std::vector<ActorState>& rows, Map& tick) {
    Map columns;
    ColumnWriter<ActorState> actors{rows, columns};
    actors.required("id", &ActorState::id);
    actors.required("team", &ActorState::team);
    actors.required("position", &ActorState::position);
    actors.optional("velocity", &ActorState::velocity);
    actors.optional("height", &ActorState::height);
    tick.set("actors", columns);
    if (actors.partial) return *actors.partial + " is given for only some of the actors";
    return std::nullopt;
}

// Returns what is wrong with the states or the actors, if anything.
inline std::optional<std::string> write_columns(const std::vector<BotState>& states, const ActorStates& actors,
                                                Map& tick) {
    ColumnWriter<BotState> bots{states, tick};
    bots.required("id", &BotState::id);
    bots.required("yaw", &BotState::yaw);
    bots.required("pitch", &BotState::pitch);
    bots.required("eye", &BotState::eye);
    if (!actors || bots.any([](const BotState& state) { return state.target_id != -1; })) {
        bots.required("target_id", &BotState::target_id);
        bots.required("target", &BotState::target);
        bots.required("visible", &BotState::visible);
    }
    bots.optional("velocity", &BotState::velocity);
    bots.optional("target_velocity", &BotState::target_velocity);
    bots.optional("target_height", &BotState::target_height);
    bots.optional("recoil_yaw", &BotState::recoil_yaw);
    bots.optional("recoil_pitch", &BotState::recoil_pitch);
    bots.optional("move_forward", &BotState::move_forward);
    bots.optional("move_right", &BotState::move_right);
    bots.optional("fired", &BotState::fired);
    bots.optional("projectile", &BotState::projectile);
    bots.optional("fire", &BotState::fire);
    bots.optional("aim_down_sights", &BotState::aim_down_sights);
    bots.optional("crouch", &BotState::crouch);
    bots.optional("jump", &BotState::jump);
    bots.optional("sprint", &BotState::sprint);
    bots.optional("hit", &BotState::hit);
    bots.optional("kill", &BotState::kill);
    bots.optional("died", &BotState::died);
    bots.optional("health", &BotState::health);
    bots.optional("feet", &BotState::feet);
    bots.optional("walls", &BotState::walls);
    if (actors || bots.any([](const BotState& state) { return !state.sees.empty(); })) {
        bots.required("sees", &BotState::sees);
    }
    if (bots.any([](const BotState& state) { return !state.hears.empty(); })) bots.required("hears", &BotState::hears);
    if (bots.any([](const BotState& state) { return state.hurt_by != -1; })) {
        bots.required("hurt_by", &BotState::hurt_by);
    }
    if (bots.partial) return *bots.partial + " is given for only some of the bots";
    return actors ? write_actors(*actors, tick) : std::nullopt;
}

// Each bot's actions for the ticks after the reply's own, in order.
inline std::map<Id, std::vector<Action>> read_plans(const Reader& reply,
                                                    const std::vector<std::string>& own_buttons = {}) {
    using Numbers = std::vector<double>;
    const auto ids = reply.get<std::vector<Id>>("id");
    const auto button = [&](const char* name) { return reply.get_or(name, std::vector<bool>(ids.size())); };
    const auto yaw = reply.get<Numbers>("yaw"), pitch = reply.get<Numbers>("pitch");
    const auto plan_yaw = reply.get<std::vector<Numbers>>("plan_yaw");
    const auto plan_pitch = reply.get<std::vector<Numbers>>("plan_pitch");
    const auto forward = reply.get<Numbers>("move_forward"), right = reply.get<Numbers>("move_right");
    const auto fire = button("fire"), sights = button("aim_down_sights"), crouch = button("crouch");
    const auto jump = button("jump"), sprint = button("sprint");
    const auto target_id = reply.get_or("target_id", std::vector<Id>(ids.size(), -1));
    const auto skill = reply.get_or("skill", std::vector<std::optional<double>>(ids.size()));
    const auto weapon = reply.get_or("weapon", std::vector<int>(ids.size(), -1));

    const auto whole = [&](const auto&... columns) { return ((columns.size() >= ids.size()) && ...); };
    if (!whole(yaw, pitch, plan_yaw, plan_pitch, forward, right, fire, sights, crouch, jump, sprint, target_id,
               skill, weapon)) {
        reply.fail("a column is too short");
    }
    std::vector<std::vector<bool>> own_columns;
    for (const auto& name : own_buttons) {
        if (!whole(own_columns.emplace_back(button(name.c_str())))) reply.fail("a column is too short");
    }
    for (std::size_t row = 0; reply.ok() && row < ids.size(); ++row) {
        if (plan_pitch[row].size() < plan_yaw[row].size()) reply.fail("plan_pitch is too short");
    }

    std::map<Id, std::vector<Action>> plans;
    if (!reply.ok()) return plans;
    for (std::size_t row = 0; row < ids.size(); ++row) {
        Action action{true,         yaw.at(row),    pitch.at(row),  forward.at(row), right.at(row),
                      fire.at(row), sights.at(row), crouch.at(row), jump.at(row),    sprint.at(row)};
        action.target_id = target_id.at(row);
        action.skill = skill.at(row);
        action.weapon = weapon.at(row);
        HeldButtons::Names own_held;
        for (std::size_t own = 0; own < own_buttons.size(); ++own) {
            if (own_columns[own].at(row)) own_held.push_back(own_buttons[own]);
        }
        action.buttons = HeldButtons(own_held);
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

inline Fault read_fault(const Reader& error) {
    return {error.get<std::string>("code"), error.get<std::string>("message"), error.get_or("id", std::optional<Id>())};
}

// None if any is malformed.
inline std::vector<Fault> read_faults(const Reader& reply) {
    std::vector<Fault> faults;
    for (const auto& error : reply.entries("errors")) faults.push_back(read_fault(error));
    if (!reply.ok()) faults.clear();
    return faults;
}

}  // namespace sparring::wire

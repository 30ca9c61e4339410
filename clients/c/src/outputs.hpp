// The C++ client's results as C structs. Each view keeps alive what its last struct points to.
#pragma once

#include "sdk.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <sparring/navigation.hpp>
#include <sparring/types.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "api.hpp"

namespace sparring_c {

inline sparring_action write_action(Id id, const Action& action, const char* const* own_buttons) {
    const auto held = [](bool down, std::uint64_t bit) { return down ? bit : 0; };
    const auto buttons = held(action.fire, SPARRING_FIRE) | held(action.aim_down_sights, SPARRING_AIM_DOWN_SIGHTS) |
                         held(action.crouch, SPARRING_CROUCH) | held(action.jump, SPARRING_JUMP) |
                         held(action.sprint, SPARRING_SPRINT);
    return {id,
            action.served ? 1 : 0,
            action.late_ticks,
            action.yaw,
            action.pitch,
            action.move_forward,
            action.move_right,
            buttons,
            action.target_id,
            action.skill.value_or(-1),
            action.weapon,
            own_buttons,
            action.buttons.size()};
}

inline bool holds(const sparring_action& action, std::string_view button) {
    constexpr std::array<std::string_view, 5> by_bit{"fire", "aim_down_sights", "crouch", "jump", "sprint"};
    for (std::size_t bit = 0; bit < by_bit.size(); ++bit) {
        if (button == by_bit[bit]) {
            return (action.buttons >> bit & 1U) != 0;
        }
    }
    return std::count(action.own_buttons, action.own_buttons + action.own_button_count, button) > 0;
}

class ActionsView {
public:
    void keep(const std::vector<BotState>& states, const std::vector<Action>& actions) {
        views_.clear();
        names_.clear();
        for (const auto& action : actions) {
            for (const auto& name : action.buttons) {
                names_.push_back(name.c_str());
            }
        }
        const char* const* names = names_.data();
        for (std::size_t row = 0; row < actions.size(); ++row) {
            views_.push_back(write_action(states[row].id, actions[row], names));
            names += actions[row].buttons.size();
        }
    }

    const sparring_action* at(std::size_t index) const { return index < views_.size() ? &views_[index] : nullptr; }

private:
    std::vector<const char*> names_;
    std::vector<sparring_action> views_;
};

class FaultView {
public:
    const sparring_fault* show(Fault fault) {
        fault_ = std::move(fault);
        view_ = {fault_.code.c_str(), fault_.message.c_str(), fault_.id.value_or(SPARRING_NOBODY),
                 fault_.change_id.value_or(SPARRING_NOBODY)};
        return &view_;
    }

private:
    Fault fault_;
    sparring_fault view_{};
};

class MapView {
public:
    const sparring_map* show(MapInfo map) {
        map_ = std::move(map);
        regions_.clear();
        for (const auto& region : map_.regions) {
            regions_.push_back(region.c_str());
        }
        view_ = {map_.name.c_str(), regions_.data(), regions_.size()};
        return &view_;
    }

private:
    MapInfo map_;
    std::vector<const char*> regions_;
    sparring_map view_{};
};

class RouteView {
public:
    const sparring_route* show(Route route) {
        route_ = std::move(route);
        points_.clear();
        actions_.clear();
        pointers_.clear();
        for (const auto& point : route_.points) {
            points_.insert(points_.end(), point.begin(), point.end());
        }
        for (const auto& [kind, point, start, end] : route_.actions) {
            actions_.push_back({kind.c_str(), point, {start[0], start[1], start[2]}, {end[0], end[1], end[2]}});
        }
        for (const auto& action : actions_) {
            pointers_.push_back(&action);
        }
        view_ = {points_.data(),      route_.points.size(), route_.watch ? route_.watch->data() : nullptr,
                 pointers_.data(),    pointers_.size(),     route_.arrived ? 1 : 0,
                 route_.stuck ? 1 : 0};
        return &view_;
    }

private:
    Route route_;
    std::vector<double> points_;
    std::vector<sparring_route_action> actions_;
    std::vector<const sparring_route_action*> pointers_;
    sparring_route view_{};
};

}  // namespace sparring_c

// A game's own buttons: which of them a model presses, and which of those that people hold can be recorded.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring::detail {

// One connection's.
class Buttons {
public:
    using Names = std::vector<std::string>;

    explicit Buttons(std::function<void(Fault)> report) : report_(std::move(report)) {}

    const Names& of_model() const { return of_model_; }

    void fit(const wire::Reader& welcome) {
        of_model_.clear();
        for (const auto& name : welcome.child("model").get_or("buttons", Names())) {
            if (!is_taken(name)) of_model_.push_back(name);
        }
        server_records_ = contains(welcome.get<Names>("features"), "buttons");
        recordable_.clear();
        recorded_ = 0;
    }

    // Adds the column, if a person holds any. A name for which the server would refuse the tick is left out.
    void write(const std::vector<BotState>& states, const std::vector<Id>& people, wire::Map& tick) {
        std::vector<Names> column;
        for (std::size_t row = 0; row < states.size(); ++row) {
            for (const auto& name : states[row].buttons) {
                if (!contains(people, states[row].id) || !admit(name, states[row].id)) continue;
                column.resize(states.size());
                if (!contains(column[row], name)) column[row].push_back(name);
            }
        }
        if (!column.empty()) tick.set("buttons", column);
    }

private:
    static constexpr int most_names = 16;

    template <class List, class Item>
    static bool contains(const List& list, const Item& item) {
        return std::find(list.begin(), list.end(), item) != list.end();
    }

    static bool is_taken(const std::string& name) {
        const std::string_view taken =
            " actors aim_down_sights applied_tick buttons crouch died errors eye feet fire fired health hears hit "
            " hurt_by id jump kill move_forward move_right pitch plan_pitch plan_yaw projectile recoil_pitch "
            " recoil_yaw routes sees server_ms skill skipped sprint target target_height target_id target_velocity "
            " tick time type velocity visible walls weapon yaw ";
        return taken.find(" " + name + " ") != std::string_view::npos;
    }

    bool admit(const std::string& name, Id person) {
        if (const auto known = recordable_.find(name); known != recordable_.end()) return known->second;
        const auto cause = obstacle(name);
        if (cause) {
            report_({"unrecorded_button", "the button '" + name + "' is not being recorded: " + *cause, person});
        } else {
            ++recorded_;
        }
        return recordable_[name] = !cause;
    }

    std::optional<std::string> obstacle(const std::string& name) const {
        if (!server_records_) return "the server takes only the built-in buttons";
        const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
        if (!plain || name.empty() || name.size() > 32 || name[0] < 'a') {
            return "a name is up to 32 of a-z, 0-9 and _, beginning with a letter";
        }
        if (is_taken(name)) return "a state or a reply has a field of that name";
        if (recorded_ == most_names) return "a match records at most " + std::to_string(most_names) + " buttons";
        return std::nullopt;
    }

    std::function<void(Fault)> report_;
    Names of_model_;
    bool server_records_ = false;
    std::map<std::string, bool> recordable_;
    int recorded_ = 0;
};

}  // namespace sparring::detail

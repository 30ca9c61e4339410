// A designer's settings for one bot: Controls().identity("low").reaction_ms(250). Those not set stay as they are.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "types.hpp"
#include "wire.hpp"

namespace sparring {

// What a bot holds: WeaponOptions().trigger("tap").refire_ms(400). Each one replaces the last whole.
class WeaponOptions {
public:
    WeaponOptions& trigger(const std::string& name) { return set("trigger", name); }  // hold, tap or charge
    WeaponOptions& refire_ms(double interval) { return set("refire_ms", interval); }
    WeaponOptions& charge_ms(double duration) { return set("charge_ms", duration); }
    WeaponOptions& speed(double units_a_second) { return set("speed", units_a_second); }
    WeaponOptions& gravity(double units_a_second_squared) { return set("gravity", units_a_second_squared); }
    WeaponOptions& splash_radius(double distance) { return set("splash_radius", distance); }
    WeaponOptions& range(double distance) { return set("range", distance); }
    // For one of several that the bot chooses among.
    WeaponOptions& id(int number) { return set("id", number); }
    WeaponOptions& damage(double a_shot) { return set("damage", a_shot); }
    WeaponOptions& spread_deg(double angle) { return set("spread_deg", angle); }
    WeaponOptions& draw_ms(double duration) { return set("draw_ms", duration); }
    WeaponOptions& ammo(double fraction) { return set("ammo", fraction); }

    const wire::Map& fields() const { return fields_; }

    // A key by its name in the protocol.
    template <class T>
    WeaponOptions& set(const std::string& name, const T& value) {
        fields_.set(name, value);
        return *this;
    }

private:
    wire::Map fields_;
};

class Controls {
public:
    Controls& identity(const std::string& name) { return set("identity", name); }
    Controls& blend(const std::map<std::string, double>& weights) {  // an identity that is a mix of these
        wire::Map parts;
        for (const auto& [name, weight] : weights) parts.set(name, weight);
        return set("identity", parts);
    }
    Controls& skill(std::optional<double> fraction) { return set("skill", fraction); }  // nullopt: the identity's own
    Controls& hold_fire(bool hold) { return set("hold_fire", hold); }
    Controls& reaction_ms(double delay) { return set("reaction_ms", delay); }
    Controls& max_turn_deg_s(std::optional<double> speed) { return set("max_turn_deg_s", speed); }  // nullopt: no cap
    Controls& aim_point(const std::string& name) { return set("aim_point", name); }
    Controls& threshold(const std::string& button, double fraction) {
        thresholds_.set(button, fraction);
        return *this;
    }

    // All that it carries, each with an `id`. An empty list clears them.
    Controls& weapons(const std::vector<WeaponOptions>& carried) {
        std::vector<wire::Map> all;
        for (const auto& each : carried) all.push_back(each.fields());
        return set("weapons", all);
    }

    // nullopt clears each of these.
    Controls& weapon(const std::optional<WeaponOptions>& held) {
        return held ? set("weapon", held->fields()) : set("weapon", std::nullopt);
    }
    Controls& team(std::optional<Id> number) { return set("team", number); }
    Controls& field_of_view_deg(std::optional<double> angle) { return set("field_of_view_deg", angle); }
    Controls& stance(const std::optional<std::string>& name) { return set("stance", name); }  // push, hold or retreat
    Controls& preferred_range(std::optional<double> distance) { return set("preferred_range", distance); }
    Controls& map(const std::optional<std::string>& name) { return set("map", name); }
    Controls& movement(const std::optional<std::string>& name) { return set("movement", name); }  // analog or keys
    Controls& kill_share(std::optional<double> fraction) { return set("kill_share", fraction); }
    Controls& urgency(std::optional<double> fraction) { return set("urgency", fraction); }

    void update(const Controls& newer) {
        fields_.update(newer.fields_);
        thresholds_.update(newer.thresholds_);
    }

    wire::Map fields() const {
        return thresholds_.empty() ? fields_ : wire::Map(fields_).set("thresholds", thresholds_);
    }

    // A control by its name in the protocol.
    template <class T>
    Controls& set(const std::string& name, const T& value) {
        fields_.set(name, value);
        return *this;
    }

private:
    wire::Map fields_, thresholds_;
};

}  // namespace sparring

// A designer's settings for one bot: Controls().identity("low").reaction_ms(250). Those not set stay as they are.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "wire.hpp"

namespace sparring {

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

    void update(const Controls& newer) {
        fields_.update(newer.fields_);
        thresholds_.update(newer.thresholds_);
    }

    wire::Map fields() const {
        return thresholds_.empty() ? fields_ : wire::Map(fields_).set("thresholds", thresholds_);
    }

private:
    template <class T>
    Controls& set(const char* name, const T& value) {
        fields_.set(name, value);
        return *this;
    }

    wire::Map fields_, thresholds_;
};

}  // namespace sparring

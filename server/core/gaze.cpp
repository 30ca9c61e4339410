#include "gaze.hpp"

#include <algorithm>
#include <cmath>

#include "noise.hpp"

namespace sparring {
namespace {

constexpr double kGlimpseS = 0.25;

constexpr double kLevelDeg = 12;  // a view within this of level is left as it is until the first glance
constexpr double kPlaceM = 15;
constexpr double kPlaceHeightM = 0.6;  // the model misses a hidden target by about its apparent size
constexpr double kGlanceS = 1.8;
constexpr double kGlanceDeg = 35;
constexpr double kRoamingDeg = 18;  // by which each glance moves the heading, so that in time it looks everywhere

constexpr double kSteepDeg = 55;
constexpr double kVerySteepDeg = 72;
constexpr double kUsualPitchDeg = 20;
constexpr double kSteepTurnDegS = 40;

void glance(Idling& idling, double time_s, const Dice& dice) {
    const double side = idling.place.yaw > idling.heading_deg ? -1 : 1;
    const double aside_deg = kGlanceDeg * (side * 1.3 * uniform(dice[0]) - side * 0.3);
    idling.heading_deg += idling.glances > 2 ? kRoamingDeg * bounded_normal(dice[1]) : 0;
    idling.place = {idling.heading_deg + aside_deg, -1.5 + 1.5 * bounded_normal(dice[2])};
    idling.next_glance_s = time_s + kGlanceS * std::exp(0.4 * bounded_normal(dice[3]));
    idling.looking = true;
    ++idling.glances;
}

// The yaw that may be left unturned at this pitch, for the view to be within `radius_deg` of the target.
double yaw_slack_deg(double pitch_deg, double radius_deg) {
    const double share = std::sin(radius_deg / kDegreesPerRadian) / std::cos(pitch_deg / kDegreesPerRadian);
    return share < 1 ? std::asin(share) * kDegreesPerRadian : 180;
}

}  // namespace

TargetId note_glimpse(Glimpse& glimpse, const State& state, double time_s) {
    if (state.visible > 0 && is_somebody(state.target_id)) {
        glimpse = {state.target_id, time_s, state.target};
    }
    const bool other = is_somebody(state.target_id) && state.target_id != glimpse.id;
    return other || time_s - glimpse.seen_s > kGlimpseS ? kNoTarget : glimpse.id;
}

void keep_in_sight(const Glimpse& glimpse, State& state) {
    if (state.target_id != glimpse.id) {
        state.target_id = glimpse.id;
        state.target = glimpse.target;
        state.target_velocity = {};
        state.target_height = kUnsent;
    }
    state.visible = 1;
}

void look_about(Idling& idling, Frame& frame, double pushed_deg, double time_s, std::uint64_t seed) {
    State& state = frame.state;
    if (state.target_id != kNoTarget) {
        idling = {};
        return;
    }
    const auto dice = [&] {
        return roll_for(Purpose::kIdling, seed, static_cast<std::uint64_t>(std::abs(time_s) * 1e3));
    };
    if (idling.next_glance_s == kNever) {
        idling = {time_s + kGlanceS * (0.7 + uniform(dice()[0])), 0, frame.view.yaw, {frame.view.yaw, 0}, false};
        idling.place.yaw += bounded_normal(dice()[1]);
    } else {
        // Where the game turns an idle bot is where it is meant to face.
        idling.heading_deg += pushed_deg;
        idling.place.yaw += pushed_deg;
    }
    if (time_s >= idling.next_glance_s) {
        glance(idling, time_s, dice());
    }
    idling.looking = idling.looking || std::abs(frame.view.pitch) > kLevelDeg;
    if (idling.looking) {
        state.target_id = glanced_place(idling.glances);
        state.target = state.eye + direction(idling.place) * kPlaceM;
        state.target_velocity = state.velocity;
        state.target_height = kPlaceHeightM;
        state.recoil = {};
        state.visible = state.projectile = 0;
    }
}

void steady_overhead(double& heading_deg, Sight& sight, Frame& frame) {
    const Angles bearing = sight.bearing;
    const double steepness = std::min((std::abs(bearing.pitch) - kSteepDeg) / (kVerySteepDeg - kSteepDeg), 1.0);
    if (steepness <= 0 || !sight.has_target) {
        heading_deg = bearing.yaw;
        return;
    }
    heading_deg = sight.same_target ? heading_deg : frame.view.yaw;
    const double slack_deg = yaw_slack_deg(bearing.pitch, steepness * std::clamp(0.3 * sight.height_deg, 3.0, 12.0));
    const double aside_deg = wrap(bearing.yaw - heading_deg);
    const double most_deg = sight.same_target ? kSteepTurnDegS * frame.elapsed_s / (steepness * steepness) : 180;
    heading_deg += std::clamp(aside_deg - std::clamp(aside_deg, -slack_deg, slack_deg), -most_deg, most_deg);

    // The nearest that the view can come to the target on that heading.
    const Vector way = direction({bearing.yaw - heading_deg, bearing.pitch});
    const double pitch_deg = std::clamp(std::atan2(way.z, way.x) * kDegreesPerRadian, -87.0, 87.0);
    sight.bearing = {heading_deg, pitch_deg};
    sight.error = wrap(sight.error + sight.bearing - bearing);
    sight.drift = sight.drift * (1 - steepness);
    // To the model, a view this steep is a mistake to come back from.
    frame.view.pitch -= steepness * (pitch_deg - std::copysign(kUsualPitchDeg, pitch_deg));
}

}  // namespace sparring

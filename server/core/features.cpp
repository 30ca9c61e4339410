#include "features.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kSpeedMemoryS = 1;
constexpr double kLatelyS = 0.2;
constexpr double kLongAgoS = 0.5;  // what a fresh bot assumes of its keys

// asinh: linear near zero, and logarithmic far from it. The library's takes twice as long, for digits that a float
// drops.
double soft_log(double value) { return std::copysign(std::log(std::abs(value) + std::sqrt(value * value + 1)), value); }

double flag(bool value) { return value ? 1 : 0; }

// From 2 for what has just happened, toward 0.
double lately(double ago_s) { return 2 / (1 + ago_s / kLatelyS); }

Vector derived_velocity(Vector now, Vector before, double elapsed_s, bool continuous) {
    const Vector velocity = (now - before) / elapsed_s;
    return continuous && length(velocity) < kTeleportMS ? velocity : Vector{};
}

// Each feature's name and value. Bundles depend on these meanings and this order: only ever append.
template <class Put>
void each_feature(const Frame& frame, const Memory& memory, const Sight& sight, const Hand& hand, Put put) {
    const Inputs& inputs = frame.state.inputs;
    put("turn_yaw", squash_turn(sight.turn.yaw));
    put("turn_pitch", squash_turn(sight.turn.pitch));
    put("turn_linear_yaw", std::clamp(sight.turn.yaw / 10, -6.0, 6.0));
    put("turn_linear_pitch", std::clamp(sight.turn.pitch / 10, -6.0, 6.0));
    put("turn_change_yaw", squash_turn(sight.turn_change.yaw));
    put("turn_change_pitch", squash_turn(sight.turn_change.pitch));
    put("still_yaw", flag(!sight.fresh && std::abs(sight.turn.yaw) < kStillDeg));
    put("still_pitch", flag(!sight.fresh && std::abs(sight.turn.pitch) < kStillDeg));
    put("move_forward", inputs.forward);
    put("move_right", inputs.right);
    put("fire", inputs.buttons[kFire]);
    put("aim_down_sights", inputs.buttons[kAimDownSights]);
    put("crouch", inputs.buttons[kCrouch]);
    put("jump", inputs.buttons[kJump]);
    put("sprint", inputs.buttons[kSprint]);

    const auto put_of_target = [&](const char* name, double value) { put(name, sight.has_target ? value : 0); };
    put_of_target("error_yaw", soft_log(sight.error.yaw) / 3);
    put_of_target("error_pitch", soft_log(sight.error.pitch) / 3);
    put_of_target("error_linear_yaw", sight.error.yaw / 45);
    put_of_target("error_linear_pitch", sight.error.pitch / 45);
    put_of_target("error_heights_yaw", soft_log(4 * sight.error.yaw / sight.height_deg) / 3);
    put_of_target("error_heights_pitch", soft_log(4 * sight.error.pitch / sight.height_deg) / 3);
    put_of_target("bearing_rate_yaw", squash_turn(sight.drift.yaw));
    put_of_target("bearing_rate_pitch", squash_turn(sight.drift.pitch));
    put_of_target("target_velocity_away", soft_log(sight.target_velocity.x / 4));
    put_of_target("target_velocity_left", soft_log(sight.target_velocity.y / 4));
    put_of_target("target_velocity_up", soft_log(sight.target_velocity.z / 4));
    put_of_target("target_speed_min", soft_log(memory.slowest_m_s / 8));
    put_of_target("target_speed_max", soft_log(memory.fastest_m_s / 8));
    put_of_target("distance", std::log(std::min(sight.distance_m / 12, 25.0)));
    put_of_target("angular_height", std::log(sight.height_deg / 8));
    put_of_target("has_target", 1);
    put_of_target("new_target", flag(!sight.same_target));
    put_of_target("visible", flag(sight.visible));
    put_of_target("sight_time", std::exp(-3 * memory.sight_s));

    put("velocity_toward", soft_log(sight.velocity.x / 4));
    put("velocity_left", soft_log(sight.velocity.y / 4));
    put("velocity_up", soft_log(sight.velocity.z / 4));
    put("pitch", frame.view.pitch / 30);
    put("fired", sent_or(frame.state.events.fired, inputs.buttons[kFire]));
    put("projectile", flag(sight.projectile));
    put("duration", 2 * std::log(std::clamp(frame.elapsed_s * kFrameRate, 0.6, 2.0)));
    put("fresh", flag(sight.fresh));

    put("step_yaw", hand.squashed[0].yaw);
    put("step_pitch", hand.squashed[0].pitch);
    put("step_change_yaw", hand.squashed_change.yaw);
    put("step_change_pitch", hand.squashed_change.pitch);
    put("step_duration", std::log(std::min(hand.step_s, 0.06) * 2 * kFrameRate));
    put("count_yaw", std::log(hand.count_deg.yaw * 10) / 2);
    put("count_pitch", std::log(hand.count_deg.pitch * 10) / 2);
    put_of_target("error_fine_yaw", std::clamp(sight.error.yaw / 2, -1.0, 1.0));
    put_of_target("error_fine_pitch", std::clamp(sight.error.pitch / 2, -1.0, 1.0));
    put("recoil_pitch", std::clamp(memory.recoil.pitch / 5, -3.0, 3.0));
    put("recoil_change_yaw", std::clamp(2 * sight.recoil_change.yaw, -3.0, 3.0));
    put("recoil_change_pitch", std::clamp(2 * sight.recoil_change.pitch, -3.0, 3.0));
    put("lately_forward", lately(memory.held_s[0]));
    put("lately_right", lately(memory.held_s[1]));
    put("lately_fire", lately(memory.held_s[2]));
    put("lately_jump", lately(memory.held_s[3]));
    put("lately_fired", lately(memory.unfired_s));
}

void find_target(Sight& sight, const Memory& memory, const Frame& frame) {
    const State& state = frame.state;
    const Vector own = sent_or(state.velocity, derived_velocity(state.eye, memory.eye, frame.elapsed_s, !sight.fresh));
    const Vector theirs = sent_or(state.target_velocity,
                                  derived_velocity(state.target, memory.target, frame.elapsed_s, sight.same_target));
    const double height_m = sent_or(state.target_height, kDefaultHeightM);
    const Vector offset =
        state.target - state.eye + (theirs - own) * frame.lead_s + Vector{0, 0, frame.lift * height_m};

    const Angles bearing = sight.bearing = sight.has_target ? bearing_of(offset) : frame.view;
    sight.error = wrap(bearing - frame.view - recoil_of(state));
    sight.distance_m = std::max(length(offset), 0.1);
    sight.height_deg = std::max(2 * std::atan(height_m / (2 * sight.distance_m)) * kDegreesPerRadian, 0.01);

    const double cos = std::cos(bearing.yaw / kDegreesPerRadian);
    const double sin = std::sin(bearing.yaw / kDegreesPerRadian);
    sight.velocity = {own.x * cos + own.y * sin, own.y * cos - own.x * sin, own.z};
    sight.target_velocity = {theirs.x * cos + theirs.y * sin, theirs.y * cos - theirs.x * sin, theirs.z};
    const Vector drift = (sight.target_velocity - sight.velocity) * (kDegreesPerRadian / kFrameRate / sight.distance_m);
    sight.drift = {drift.y, drift.z};
}

void time_inputs(Memory& memory, const Frame& frame) {
    const Inputs& sent = frame.state.inputs;
    const std::array inputs{sent.forward, sent.right, sent.buttons[kFire], sent.buttons[kJump]};
    const auto since = [&](bool happened, double before_s) {
        if (!memory.started) {
            return kLongAgoS;
        }
        return happened ? 0 : before_s + frame.elapsed_s;
    };
    for (std::size_t input = 0; input < kTimedInputs; ++input) {
        memory.held_s[input] = since(inputs[input] != memory.inputs[input], memory.held_s[input]);
    }
    memory.inputs = inputs;
    memory.unfired_s = since(sent_or(frame.state.events.fired, sent.buttons[kFire]) > 0, memory.unfired_s);
}

void remember(Memory& memory, const Frame& frame, const Sight& sight) {
    // Both bounds relax toward the present speed.
    const double speed = length(sight.target_velocity);
    const double kept = sight.same_target ? std::exp(-frame.elapsed_s / kSpeedMemoryS) : 0;
    memory.slowest_m_s = speed + kept * std::min(memory.slowest_m_s - speed, 0.0);
    memory.fastest_m_s = speed + kept * std::max(memory.fastest_m_s - speed, 0.0);
    memory.sight_s = sight.same_target && sight.visible == memory.visible ? memory.sight_s + frame.elapsed_s : 0;
    memory.view = frame.view;
    memory.recoil = recoil_of(frame.state);
    memory.turn = sight.turn;
    memory.eye = frame.state.eye;
    memory.target = frame.state.target;
    memory.target_id = frame.state.target_id;
    memory.visible = sight.visible;
    memory.started = true;
}

}  // namespace

Sight observe(Memory& memory, const Frame& frame) {
    const State& state = frame.state;
    Sight sight;
    sight.fresh = !memory.started;
    sight.has_target = state.target_id != kNoTarget;
    sight.same_target = memory.started && sight.has_target && state.target_id == memory.target_id;
    sight.visible = sight.has_target && state.visible > 0;
    sight.projectile = state.projectile > 0;
    if (memory.started) {
        sight.turn = wrap(frame.view - memory.view) * (1 / (frame.turning_s * kFrameRate));
        sight.turn_change = sight.turn - memory.turn;
        sight.recoil_change = (recoil_of(state) - memory.recoil) * (1 / (frame.elapsed_s * kFrameRate));
    }
    find_target(sight, memory, frame);
    time_inputs(memory, frame);
    remember(memory, frame, sight);
    sight.sight_s = memory.sight_s;
    return sight;
}

Features features_of(const Frame& frame, const Memory& memory, const Sight& sight, const Hand& hand) {
    Features features{};
    std::size_t count = 0;
    each_feature(frame, memory, sight, hand, [&](const char*, double value) { features.at(count++) = value; });
    return features;
}

std::vector<std::string> feature_names() {
    std::vector<std::string> names;
    Sight sight;
    sight.distance_m = sight.height_deg = 1;
    each_feature({}, {}, sight, {}, [&](const char* name, double) { names.emplace_back(name); });
    return names;
}

double squash_turn(double turn_deg) { return soft_log(turn_deg / kTurnKneeDeg) / 3; }

double unsquash_turn(double squashed) { return std::sinh(3 * squashed) * kTurnKneeDeg; }

double encode_intent(double error_deg) { return std::log((error_deg + 0.1) / 4); }

}  // namespace sparring

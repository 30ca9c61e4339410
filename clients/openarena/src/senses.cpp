#include "senses.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "inputs.hpp"
#include "weapons.hpp"

namespace openarena {
namespace {

constexpr float kFeetBelow = 24;
constexpr float kEarshot = 1250;  // at which the game's sounds have faded away
constexpr float kStepsHeard = 500;
constexpr float kShimmerRange = 200;

constexpr float kSafeDrop = 64;
constexpr float kStride = 30;
constexpr int kStrides = 8;

Point eye_of(const Player& player) { return raised(player.origin, static_cast<float>(player.eye_height)); }

void put(double* to, Point point) { std::copy(point.begin(), point.end(), to); }

bool sees(const Engine& engine, const Player& player, const Player& other) {
    const Point eye = eye_of(player);
    const bool unseen = other.powers[kInvisibility] != 0 && (other.flags & kFiringFlag) == 0;
    if (unseen && distance(eye, other.origin) > kShimmerRange) {
        return false;
    }
    return engine.ray(eye, other.origin, kSolid).share == 1 || engine.ray(eye, eye_of(other), kSolid).share == 1;
}

// The engine sends a person the sounds of those whom they may see.
bool hears(const Engine& engine, const Player& player, const Body& other) {
    const float carries = (other.now.flags & kFiringFlag) != 0 ? kEarshot : kStepsHeard;
    return other.now.events != other.before.events && distance(player.origin, other.now.origin) < carries &&
           engine.may_see(eye_of(player), other.now.origin);
}

std::uint64_t events_of(const Body& body) {
    const auto& [client, now, before] = body;
    const auto held = static_cast<std::size_t>(now.weapon) % now.ammo.size();
    return (now.ammo.at(held) < before.ammo.at(held) ? SPARRING_FIRED : 0) |
           (now.hits > before.hits ? SPARRING_HIT : 0) | (now.score > before.score ? SPARRING_KILL : 0) |
           (is_alive(now) ? 0 : SPARRING_DIED);
}

// How far a body can walk that way before a wall, a drop or lava.
float room(const Engine& engine, const Body& body, double yaw_deg) {
    Point at = body.now.origin;
    for (int stride = 0; stride < kStrides; ++stride) {
        const Point from = raised(at, kStepHeight);
        const Point to = ahead(from, yaw_deg * M_PI / 180, kStride);
        if (const float share = engine.sweep(body.client, from, to, kSolid | kPlayerClip).share; share < 1) {
            return (static_cast<float>(stride) + share) * kStride;
        }
        const Point below = raised(to, -kStepHeight - kSafeDrop);
        const Trace floor = engine.sweep(body.client, to, below, kSolid | kPlayerClip | kLavaOrSlime);
        if (floor.share == 1 || (floor.contents & kLavaOrSlime) != 0) {
            return static_cast<float>(stride) * kStride;
        }
        at = floor.end;
    }
    return kStrides * kStride;
}

}  // namespace

sparring_actor actor_of(const Engine& engine, const Body& body) {
    const Entity& entity = engine.entity(body.client);
    sparring_actor actor = sparring_actor_init(body.client);
    actor.given = SPARRING_VELOCITY | SPARRING_HEIGHT;
    actor.team = body.now.team == 0 ? SPARRING_NO_TEAM : body.now.team;
    actor.height = std::max(entity.high[2] + kFeetBelow, kFeetBelow);
    put(actor.position, raised(body.now.origin, static_cast<float>(actor.height) / 2 - kFeetBelow));
    put(actor.velocity, body.now.velocity);
    return actor;
}

sparring_state state_of(const Engine& engine, const Body& body, const std::vector<Body>& everyone, Sensed& sensed) {
    const Player& player = body.now;
    sparring_state state = sparring_state_init(body.client);
    state.given = SPARRING_VELOCITY | SPARRING_HEALTH | SPARRING_FEET | SPARRING_FIRED | SPARRING_HIT | SPARRING_KILL |
                  SPARRING_DIED | SPARRING_PROJECTILE;
    state.flags = events_of(body) | (holds_projectile(player) ? SPARRING_PROJECTILE : 0);
    state.yaw = player.view[kYaw];
    state.pitch = player.view[kPitch];
    put(state.eye, eye_of(player));
    put(state.feet, raised(player.origin, -kFeetBelow));
    put(state.velocity, player.velocity);
    state.health = std::clamp(player.health / static_cast<double>(std::max(player.full_health, 1)), 0.0, 1.0);
    add_inputs(state, engine.last_command(body.client));

    for (const Body& other : everyone) {
        if (other.client == body.client || !is_alive(other.now)) {
            continue;
        }
        if (sees(engine, player, other.now)) {
            sensed.sees.push_back(other.client);
        }
        if (hears(engine, player, other)) {
            sensed.hears.push_back(other.client);
        }
        if (player.times_hurt != body.before.times_hurt && player.attacker == other.client) {
            state.hurt_by = other.client;
        }
    }
    state.sees = sensed.sees.data();
    state.sees_count = sensed.sees.size();
    state.hears = sensed.hears.data();
    state.hears_count = sensed.hears.size();
    return state;
}

void add_walls(sparring_state& state, const Engine& engine, const Body& body) {
    state.given |= SPARRING_WALLS;
    double yaw_deg = state.yaw;
    for (double& wall : state.walls) {
        wall = room(engine, body, yaw_deg) + engine.entity(body.client).high[0];
        yaw_deg -= 45;
    }
}

}  // namespace openarena

#include "rescue.hpp"

#include <algorithm>

namespace openarena {
namespace {

constexpr float kSamePlace = 80;
constexpr int kPatienceMs = 2500;
constexpr int kHelpMs = 4000;
constexpr int kAshoreMs = 700;

}  // namespace

bool Rescue::is_needed(const Engine& engine, const Player& player, bool in_fight, int time_ms) {
    if (in_fight || distance(player.origin, place_) > kSamePlace) {
        place_ = player.origin;
        since_ms_ = time_ms;
    }
    if (time_ms - since_ms_ > kPatienceMs) {
        until_ms_ = time_ms + kHelpMs;
    }
    if ((engine.contents(player.origin) & (kWater | kLavaOrSlime)) != 0) {
        until_ms_ = std::max(until_ms_, time_ms + kAshoreMs);
    }
    return !in_fight && time_ms < until_ms_;
}

}  // namespace openarena

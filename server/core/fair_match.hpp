// Steering a bot's skill toward a stated share of the kills.
#pragma once

#include <algorithm>

namespace sparring {

// At an even share, each kill or death moves the skill by this much. Smaller steps would take longer than a match to
// arrive, and larger ones would be felt.
constexpr double kSkillStep = 0.025;

// The steps balance when the bot's kills are `share` of its kills and deaths.
inline double steer_skill(double skill, double share, bool killed, bool died) {
    return std::clamp(skill + 2 * kSkillStep * ((died ? share : 0) - (killed ? 1 - share : 0)), 0.0, 1.0);
}

}  // namespace sparring

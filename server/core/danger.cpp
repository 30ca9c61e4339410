#include "danger.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr double kPatchS = 0.375;  // in which a running enemy crosses a patch
constexpr double kHalfViewCos = 0.574;
constexpr double kHearingM = 2.5;

// The sector of a direction, given as ahead and to the left.
std::size_t sector_of(double ahead, double left) {
    static_assert(kSectors == 12);
    const double along = std::abs(ahead);
    const double across = std::abs(left);
    std::size_t sector = 0;
    for (const double tangent : {0.2679, 1.0, 3.732}) {
        sector += across > along * tangent ? 1U : 0U;
    }
    sector = ahead < 0 ? kSectors / 2 - sector : sector;
    return left < 0 ? (kSectors - sector) % kSectors : sector;
}

}  // namespace

void spread(Danger& danger, const Ground& ground, double time_s) {
    if (time_s - danger.spread_s < kPatchS - 1e-3) {
        return;
    }
    danger.spread_s = time_s;
    std::vector<std::uint8_t>& possible = danger.possible;
    possible.resize(ground.patches.size());
    if (danger.spawns.empty() && std::find(possible.begin(), possible.end(), 1) == possible.end()) {
        std::fill(possible.begin(), possible.end(), 1);
    }
    constexpr std::uint8_t kEntered = 2;
    for (std::size_t patch = 0; patch < possible.size(); ++patch) {
        const auto& entrances = ground.patches[patch].entrances;
        const auto has_enemy = [&](const Entrance& entrance) { return possible[entrance.from] == 1; };
        if (possible[patch] == 0 && std::any_of(entrances.begin(), entrances.end(), has_enemy)) {
            possible[patch] = kEntered;
        }
    }
    std::replace(possible.begin(), possible.end(), kEntered, std::uint8_t{1});
    for (const Index patch : danger.spawns) {
        possible[patch] = 1;
    }
}

void clear_view(Danger& danger, const Ground& ground, Index patch, Vector feet, double yaw_deg) {
    const Vector ahead = turned({1, 0, 0}, yaw_deg);
    for (const Index seen : ground.patches[patch].in_view) {
        if (danger.possible[seen] != 0) {
            const Vector offset = level(ground.patches[seen].point - feet);
            const double away_m = length(offset);
            danger.possible[seen] = away_m < kHearingM || dot(offset, ahead) >= away_m * kHalfViewCos ? 0 : 1;
        }
    }
}

Threats find_threats(const Danger& danger, const Ground& ground, Index patch, Vector feet, double yaw_deg) {
    const Vector ahead = turned({1, 0, 0}, yaw_deg);
    Threats threats;
    for (const Index corner : ground.patches[patch].corners) {
        if (danger.possible[corner] != 0) {
            const Vector offset = level(ground.patches[corner].point - feet);
            const double away_m = length(offset);
            threats.sectors[sector_of(dot(offset, ahead), cross(ahead, offset))] +=
                static_cast<float>(4 / (4 + away_m));
            threats.nearest_m = std::min(threats.nearest_m, away_m);
        }
    }
    return threats;
}

}  // namespace sparring

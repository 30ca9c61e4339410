// Where a team's enemies may be, and the corners that they may step out from. The walker is shown those, and
// chooses whether to look. They do not change its way.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "floor.hpp"
#include "timing.hpp"

namespace sparring {

// Directions about a walker, from straight ahead round to the left.
constexpr std::size_t kSectors = 12;
using BySector = std::array<float, kSectors>;

struct Danger {
    std::vector<Index> spawns;           // patches. With none, enemies start anywhere
    std::vector<std::uint8_t> possible;  // for each patch
    double spread_s = kNever;            // when the enemies last moved on
};

// Let the enemies run on.
void spread(Danger& danger, const Ground& ground, double time_s);

// There is nobody where a teammate is looking.
void clear_view(Danger& danger, const Ground& ground, Index patch, Vector feet, double yaw_deg);

struct Threats {
    BySector sectors{};  // about the view: how many corners, and how near
    double nearest_m = 1e3;
};

Threats find_threats(const Danger& danger, const Ground& ground, Index patch, Vector feet, double yaw_deg);

}  // namespace sparring

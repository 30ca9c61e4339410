// What the walker sees. Training runs this same code over recorded walks, so each feature has one definition.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "danger.hpp"
#include "gait.hpp"
#include "way.hpp"

namespace sparring {

// What recordings taught of one map, by patch.
struct Habits {
    std::vector<float> costs;     // of a metre: less where people go
    std::vector<BySector> looks;  // the share of their time that they face each way, from yaw 0
};

struct Mate {
    Vector feet;
    Vector velocity;
};

// The two nearest teammates.
struct Company {
    std::array<Mate, 2> mates{};
    std::size_t count = 0;
};

void meet(Company& company, Vector own_feet, const Mate& mate);

struct Scene {
    const Ground& ground;
    const Way& way;
    const Gait& gait;
    Footing footing;
    Threats threats;
    Company company;
    const BySector* usual_looks = nullptr;
    double left_s = 0;     // in which to arrive
    double full_m_s = 0;   // the speed that a footstep's is a share of
    double top_speed = 0;  // the body's, as such a share
};

// Each is within kWalkFeatureLimit of zero. Walkers depend on their meanings and order.
constexpr std::size_t kWalkFeatures = 136;
constexpr double kWalkFeatureLimit = 2;
using WalkFeatures = std::array<float, kWalkFeatures>;

struct Outlook {
    WalkFeatures features{};
    Bins last{kNoBin, kNoBin, kNoBin};
    Vector floor_in_view;  // as far as the floor goes that way
};

Outlook look(const Scene& scene);

}  // namespace sparring

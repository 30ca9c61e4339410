// Places in the game's units, with Z up.
#pragma once

#include <array>
#include <cmath>

namespace openarena {

using Point = std::array<float, 3>;

constexpr float kStepHeight = 18;

inline Point raised(Point point, float height) { return {point[0], point[1], point[2] + height}; }

inline Point ahead(Point point, double yaw_rad, float length) {
    return {point[0] + length * static_cast<float>(std::cos(yaw_rad)),
            point[1] + length * static_cast<float>(std::sin(yaw_rad)), point[2]};
}

inline float distance(Point one, Point other) {
    return std::hypot(one[0] - other[0], one[1] - other[1], one[2] - other[2]);
}

}  // namespace openarena

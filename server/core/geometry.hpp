// Points and views, canonical: metres and degrees, Z up, X forward at yaw 0, yaw to the left and pitch upward.
#pragma once

#include <cmath>

namespace sparring {

constexpr double kPi = 3.14159265358979323846;
constexpr double kDegreesPerRadian = 180 / kPi;

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;
};

inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector operator*(Vector a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline Vector operator/(Vector a, double divisor) { return {a.x / divisor, a.y / divisor, a.z / divisor}; }
inline double length(Vector a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }

// A view, or a turn from one view to another.
struct Angles {
    double yaw = 0;
    double pitch = 0;
};

inline Angles operator+(Angles a, Angles b) { return {a.yaw + b.yaw, a.pitch + b.pitch}; }
inline Angles operator-(Angles a, Angles b) { return {a.yaw - b.yaw, a.pitch - b.pitch}; }
inline Angles operator*(Angles a, double factor) { return {a.yaw * factor, a.pitch * factor}; }
inline double length(Angles a) { return std::sqrt(a.yaw * a.yaw + a.pitch * a.pitch); }

// Whether both the yaw and the pitch are smaller than this.
inline bool within(Angles a, double size_deg) { return std::abs(a.yaw) < size_deg && std::abs(a.pitch) < size_deg; }

// The same angle within half a turn of zero. One that already is comes back bit for bit.
inline double wrap(double angle_deg) {
    return std::abs(angle_deg) <= 180 ? angle_deg : angle_deg - 360 * std::nearbyint(angle_deg / 360);
}
inline Angles wrap(Angles a) { return {wrap(a.yaw), wrap(a.pitch)}; }

}  // namespace sparring

// Points and views, canonical: metres and degrees, Z up, X forward at yaw 0, yaw to the left and pitch upward.
#pragma once

#include <algorithm>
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
inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Vector a) { return std::sqrt(dot(a, a)); }
inline double cross(Vector a, Vector b) { return a.x * b.y - a.y * b.x; }  // as seen from above
inline Vector level(Vector a) { return {a.x, a.y, 0}; }

// A running mean that forgets in `memory_s`, after so long at the `latest` value.
inline Vector toward(Vector mean, Vector latest, double elapsed_s, double memory_s) {
    return latest + (mean - latest) * std::exp(-elapsed_s / memory_s);
}

// The same vector after a turn to the left.
inline Vector turned(Vector a, double yaw_deg) {
    const double cos = std::cos(yaw_deg / kDegreesPerRadian);
    const double sin = std::sin(yaw_deg / kDegreesPerRadian);
    return {a.x * cos - a.y * sin, a.x * sin + a.y * cos, a.z};
}

inline double degrees_between(Vector unit, Vector other) {
    return std::acos(std::clamp(dot(unit, other) / std::max(length(other), 1e-9), -1.0, 1.0)) * kDegreesPerRadian;
}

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

// The unit vector along a view, and the view along a vector.
inline Vector direction(Angles view) {
    const double pitch = view.pitch / kDegreesPerRadian;
    return turned({std::cos(pitch), 0, std::sin(pitch)}, view.yaw);
}
inline Angles bearing_of(Vector way) {
    return Angles{std::atan2(way.y, way.x), std::atan2(way.z, length(level(way)))} * kDegreesPerRadian;
}

}  // namespace sparring

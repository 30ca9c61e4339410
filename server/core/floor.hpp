// Where a walker stands on a map, and where a straight walk takes it.
#pragma once

#include <cstdint>
#include <optional>

#include "ground.hpp"

namespace sparring {

constexpr double kOffFloorM = 4;  // feet that are further than this from every floor are not on the map

inline double level_m(Vector a, Vector b) { return length(level(a - b)); }

// The unit vector from one point toward another, as seen from above; or zero.
inline Vector heading_to(Vector from, Vector to) { return level(to - from) / std::max(level_m(from, to), 1e-9); }

enum class Ledges : std::uint8_t { kStop, kCross };

struct Trace {
    Footing end;
    double share = 1;  // of the way that was walked
};

// Walk straight toward a point, from area to area, as Mesh.trace does. Jumps, drops and gaps are ledges.
Trace trace(const Ground& ground, const Footing& from, Vector to, Ledges ledges = Ledges::kStop);

// The floor under these feet or beside them. `before` is where they last were, which is quicker and surer.
std::optional<Footing> locate(const Ground& ground, Vector feet, const std::optional<Footing>& before = {});

// The nearest of its area's cells, which is so never across a wall.
Index cell_at(const Ground& ground, const Footing& footing);

inline Index patch_at(const Ground& ground, const Footing& footing) {
    return ground.cells[cell_at(ground, footing)].patch;
}

inline Footing footing_of(const Cell& cell) { return {cell.area, point_of(cell)}; }

}  // namespace sparring

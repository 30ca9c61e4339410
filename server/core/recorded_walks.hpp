// What the walker would have seen on people's trips, and what they did.
#pragma once

#include <cstddef>
#include <vector>

#include "scene.hpp"

namespace sparring {

// A player at one footstep. It is a row of a table. Its feet are kUnsent while the player is not in play.
struct Pose {
    Vector feet;
    double yaw_deg = 0;
};

// One player's footsteps from `first` to `last`, where the goal is.
struct RecordedTrip {
    double player = 0;
    double first = 0;
    double last = 0;
    double top_speed = 0;
    double fresh = 0;  // it begins with no memory of the footsteps before
    double knows_habits = 0;
};

struct RecordedTeam {
    std::size_t players = 0;
    std::vector<Pose> poses;  // by footstep, and then by player
    std::vector<Vector> enemy_starts;
    std::vector<RecordedTrip> trips;  // in order of `first`; a player's do not overlap
    double full_m_s = 0;
};

struct Lesson {
    std::size_t trip = 0;
    Outlook outlook;
    Bins answer{};
};

// A trip's way is the best one near the player's path. Trips that have none, or that stray far more, are left out.
std::vector<Lesson> observe_walks(const Ground& ground, const Habits* habits, const RecordedTeam& team);

}  // namespace sparring

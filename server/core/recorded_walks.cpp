#include "recorded_walks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sparring {
namespace {

constexpr float kUnwalkedCost = 2.5;
constexpr double kOffMeshM = 1;

struct Player {
    std::optional<Footing> footing;
    Gait gait;
    std::optional<std::size_t> trip;
    Footing goal;
    std::vector<float> costs;
    Way way;
};

struct Replay {
    const Ground& ground;
    const Habits* habits;
    const RecordedTeam& team;
    std::vector<Player> players;
    Danger danger;
    Search& search;

    [[nodiscard]] const Pose& pose(std::size_t step, std::size_t player) const {
        return team.poses.at(step * team.players + player);
    }
};

bool is_in_play(const Pose& pose) { return !std::isnan(pose.feet.x); }

bool find_way(Replay& replay, Player& player, const Footing& footing) {
    const Ground& ground = replay.ground;
    int budget = std::numeric_limits<int>::max();
    begin(replay.search, ground, {}, {cell_at(ground, footing), cell_at(ground, player.goal), {}, player.costs, {}},
          budget);
    go_on(replay.search, ground, {}, budget);
    if (replay.search.found.empty()) {
        return false;
    }
    player.way = make_way(ground, {}, {}, replay.search.found, player.goal);
    follow(player.way, ground, footing);
    return true;
}

void begin_trip(Replay& replay, std::size_t number) {
    const RecordedTrip& trip = replay.team.trips[number];
    const auto index = static_cast<std::size_t>(trip.player);
    const auto first = static_cast<std::size_t>(trip.first);
    Player& player = replay.players.at(index);
    player.trip.reset();
    player.costs.assign(replay.ground.patches.size(), kUnwalkedCost);
    std::optional<Footing> footing = player.footing;
    double walked_m = 0;
    for (std::size_t step = first + 1; footing && step <= static_cast<std::size_t>(trip.last); ++step) {
        const Pose& pose = replay.pose(step, index);
        walked_m += level_m(pose.feet, replay.pose(step - 1, index).feet);
        footing = is_in_play(pose) ? locate(replay.ground, pose.feet, footing) : std::nullopt;
        if (footing) {
            const Index patch = patch_at(replay.ground, *footing);
            player.costs[patch] = 1;
            for (const Entrance& entrance : replay.ground.patches[patch].entrances) {
                player.costs[entrance.from] = 1;
            }
        }
    }
    if (!footing || !player.footing) {
        return;
    }
    player.goal = *footing;
    if (find_way(replay, player, *player.footing) && walked_m < 1.5 * player.way.left_m + 3 &&
        player.way.left_m < 1.2 * walked_m + 3) {
        player.trip = number;
        player.gait = trip.fresh > 0 ? fresh_gait(replay.pose(first, index).yaw_deg) : player.gait;
    }
}

void place(Replay& replay, std::size_t step, std::size_t index) {
    Player& player = replay.players[index];
    const Pose& pose = replay.pose(step, index);
    if (is_in_play(pose) && !player.footing) {
        player.gait = fresh_gait(pose.yaw_deg);
    }
    player.footing = is_in_play(pose) ? locate(replay.ground, pose.feet, player.footing) : std::nullopt;
    if (player.footing) {
        clear_view(replay.danger, replay.ground, patch_at(replay.ground, *player.footing), pose.feet, pose.yaw_deg);
    }
}

Company company_of(const Replay& replay, std::size_t index, Vector feet) {
    Company company;
    for (std::size_t other = 0; other < replay.players.size(); ++other) {
        const Player& mate = replay.players[other];
        if (other != index && mate.footing) {
            const double speed_m_s = mate.gait.last[0].speed * replay.team.full_m_s;
            meet(company, feet, {mate.footing->point, turned({speed_m_s, 0, 0}, mate.gait.heading_deg)});
        }
    }
    return company;
}

Footstep footstep_of(const Replay& replay, std::size_t step, std::size_t index) {
    const Gait& gait = replay.players[index].gait;
    const Pose& next = replay.pose(step + 1, index);
    const Vector velocity = (next.feet - replay.pose(step, index).feet) / (kFootstepS * replay.team.full_m_s);
    return footstep_to(gait, velocity, wrap(next.yaw_deg - gait.yaw_deg));
}

std::optional<Lesson> observe(Replay& replay, std::size_t step, std::size_t index) {
    Player& player = replay.players[index];
    if (!player.trip || !player.footing) {
        return std::nullopt;
    }
    const Footing footing = *player.footing;
    const RecordedTrip& trip = replay.team.trips[*player.trip];
    const double left_s = (trip.last - static_cast<double>(step)) * kFootstepS;
    if (left_s <= 0 || level_m(footing.point, replay.pose(step, index).feet) > kOffMeshM ||
        !(follow(player.way, replay.ground, footing) || find_way(replay, player, footing))) {
        return std::nullopt;
    }
    const Index patch = patch_at(replay.ground, footing);
    const Scene scene{replay.ground,
                      player.way,
                      player.gait,
                      footing,
                      find_threats(replay.danger, replay.ground, patch, footing.point, player.gait.yaw_deg),
                      company_of(replay, index, footing.point),
                      replay.habits != nullptr && trip.knows_habits > 0 ? &replay.habits->looks.at(patch) : nullptr,
                      left_s,
                      replay.team.full_m_s,
                      trip.top_speed};
    return Lesson{*player.trip, look(scene), bins_of(footstep_of(replay, step, index))};
}

}  // namespace

std::vector<Lesson> observe_walks(const Ground& ground, const Habits* habits, const RecordedTeam& team) {
    thread_local Search search;
    Replay replay{ground, habits, team, std::vector<Player>(team.players), {}, search};
    for (const Vector& start : team.enemy_starts) {
        if (const auto footing = locate(ground, start)) {
            replay.danger.spawns.push_back(patch_at(replay.ground, *footing));
        }
    }
    std::vector<Lesson> lessons;
    std::size_t trip = 0;
    for (std::size_t step = 0; (step + 1) * team.players < team.poses.size(); ++step) {
        spread(replay.danger, ground, static_cast<double>(step) * kFootstepS);
        for (std::size_t player = 0; player < team.players; ++player) {
            place(replay, step, player);
        }
        for (; trip < team.trips.size() && team.trips[trip].first <= static_cast<double>(step); ++trip) {
            begin_trip(replay, trip);
        }
        for (std::size_t player = 0; player < team.players; ++player) {
            if (auto lesson = observe(replay, step, player)) {
                lessons.push_back(*lesson);
            }
        }
        for (std::size_t player = 0; player < team.players; ++player) {
            if (replay.players[player].footing && is_in_play(replay.pose(step + 1, player))) {
                take(replay.players[player].gait, footstep_of(replay, step, player));
            }
        }
    }
    return lessons;
}

}  // namespace sparring

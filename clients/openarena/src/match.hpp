// One connection to a Sparring server, and the players who are on it.
#pragma once

#include <sparring.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "doors.hpp"
#include "engine.hpp"
#include "items.hpp"
#include "rescue.hpp"
#include "senses.hpp"
#include "settings.hpp"
#include "weapons.hpp"

namespace openarena {

enum class Role : std::uint8_t { kNone, kServedBot, kRecordedPerson };

struct Seat {
    std::string name;
    int team = 0;
    Role role = Role::kNone;
    bool spawned = false;
    std::optional<Player> before;  // on the last frame, if they were alive
    Inventory inventory{};
    std::optional<int> sighted_ms;  // when its target was last in sight
    Rescue rescue;
    std::optional<sparring_action> action;  // for this frame; without one, the game's AI plays
};

class Match {
public:
    // Throws std::invalid_argument for a setting that is wrong.
    Match(const Engine& engine, Settings settings);

    // Once a frame, before the game's AI gives its commands.
    void step(int time_ms);
    const Seat& seat(int client) const { return seats_.at(static_cast<std::size_t>(client)); }
    bool serves(int client) const { return ready_ && seat(client).role == Role::kServedBot; }
    void print_status() const;

private:
    Role role_of(int client, const std::string& name) const;
    void mind_connection(int time_ms);
    void mind_seat(int client, Seat& seat);
    void spawn(int client, Seat& seat);
    void roam(int client, const Seat& seat);
    std::vector<Body> gather_bodies();
    void exchange(int time_ms, const std::vector<Body>& bodies);
    void take_action(const sparring_action& action, const Sensed& sensed, int time_ms);

    const Engine& engine_;
    Settings settings_;
    Controls chosen_;
    std::string map_;
    std::unique_ptr<sparring_client, decltype(&sparring_destroy)> client_{nullptr, sparring_destroy};
    std::array<Seat, kMaxClients> seats_;
    KnownItems items_;
    Doors doors_;
    bool ready_ = false;
    bool has_map_ = false;
    std::map<std::string, int> reported_ms_;  // when a fault with each code was last printed
};

}  // namespace openarena

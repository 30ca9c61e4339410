#include "match.hpp"

#include <strings.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace openarena {
namespace {

constexpr int kSpectators = 3;
constexpr int kFirstLoneTeam = 4;
constexpr int kRepeatFaultMs = 30000;
constexpr int kFightOnMs = 1000;
constexpr double kFireThreshold = 0.15;  // ammunition is plentiful, and no shot gives a place away for long

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

double wait_s(const Engine& engine) { return std::max(engine.whole_variable("sparring_wait_ms"), 0) / 1000.0; }

bool has_map(sparring_client* client, const std::string& name) {
    for (std::size_t number = 0; sparring_map_at(client, number) != nullptr; ++number) {
        if (name == sparring_map_at(client, number)->name) {
            return true;
        }
    }
    return false;
}

// A bare HOST:PORT is the easier to set, since the game's console takes // for the start of a comment.
std::string full_url(const std::string& address) {
    if (address == "ws:" || address == "wss:") {
        throw std::invalid_argument("sparring_url: the game has cut it off at the //, so give it as HOST:PORT");
    }
    return address.find('/') == std::string::npos ? "ws://" + address + "/v1/play" : address;
}

std::string lower_case(std::string text) {
    std::transform(text.begin(), text.end(), text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

}  // namespace

Match::Match(const Engine& engine, Settings settings)
    : engine_(engine), settings_(std::move(settings)), map_(lower_case(engine.variable("mapname"))) {
    settings_.url = full_url(settings_.url);
    chosen_.parse(settings_.controls);
    sparring_options options = sparring_options_init("source", 1000.0 / settings_.frame_ms);
    options.url = settings_.url.c_str();
    options.token = or_null(settings_.token);
    options.model = or_null(settings_.model);
    client_.reset(sparring_create(&options));
    if (!client_) {
        throw std::invalid_argument(std::string("sparring_url: ") + sparring_last_error());
    }
    sparring_wait_until_ready(client_.get(), wait_s(engine_));
}

void Match::step(int time_ms) {
    mind_connection(time_ms);
    const std::vector<Body> bodies = gather_bodies();
    if (has_map_) {
        report_items(items_, engine_, client_.get(), map_);
        doors_.review(engine_, client_.get(), time_ms);
    }
    exchange(time_ms, bodies);
}

void Match::print_status() const {
    engine_.print((ready_ ? "connected to " : "not connected to ") + settings_.url);
    for (const Seat& seat : seats_) {
        if (seat.role == Role::kServedBot) {
            engine_.print(seat.name + (seat.action ? " is served" : " is with the game's AI"));
        } else if (seat.role == Role::kRecordedPerson) {
            engine_.print(seat.name + " is sent to be recorded");
        }
    }
}

Role Match::role_of(int client, const std::string& name) const {
    if ((engine_.entity(client).server_flags & kBotFlag) == 0) {
        return settings_.records ? Role::kRecordedPerson : Role::kNone;
    }
    const std::string& chosen = settings_.bots;
    const bool named = !chosen.empty() && strncasecmp(name.c_str(), chosen.c_str(), chosen.size()) == 0;
    return chosen == "*" || named ? Role::kServedBot : Role::kNone;
}

void Match::mind_connection(int time_ms) {
    while (const sparring_fault* fault = sparring_next_fault(client_.get())) {
        const auto [last, is_first] = reported_ms_.emplace(fault->code, time_ms);
        // A bot expires in any long pause, and the library brings it back.
        if ((is_first || time_ms - last->second > kRepeatFaultMs) && last->first != "expired") {
            last->second = time_ms;
            engine_.print(last->first + ": " + fault->message);
        }
    }
    const bool was_ready = std::exchange(ready_, sparring_status(client_.get()) == SPARRING_READY);
    if (was_ready && !ready_) {
        engine_.print("lost " + settings_.url + ", so the game's AI plays until it is back");
    }
    if (was_ready || !ready_) {
        return;
    }
    engine_.print("connected to " + settings_.url);
    if (std::exchange(has_map_, has_map(client_.get(), map_)) != has_map_) {
        for (Seat& seat : seats_) {
            seat.spawned = false;
        }
    }
    if (!has_map_) {
        engine_.print("that server lacks this map, so the game's AI plays between fights. Serve it with --map " + map_ +
                      ".aas, which `sparring demo openarena --map " + map_ + " --write-map FILE` writes");
    }
}

// A seat starts afresh when another player takes it, or its player changes their name or team.
void Match::mind_seat(int client, Seat& seat) {
    const auto name = engine_.name(client);
    const Player& player = engine_.player(client);
    const bool plays = name && player.number == client && player.team != kSpectators;
    const Role role = plays ? role_of(client, *name) : Role::kNone;
    if (role == seat.role && seat.name == (plays ? *name : "") && seat.team == (plays ? player.team : kSpectators)) {
        return;
    }
    if (seat.role != Role::kNone) {
        sparring_despawn(client_.get(), client);
    }
    seat = {plays ? *name : "", plays ? player.team : kSpectators, role, false, {}, {}, {}, {}, {}};
}

void Match::spawn(int client, Seat& seat) {
    std::vector<sparring_control> all;
    if (seat.team != 0) {
        all.push_back(sparring_number("team", seat.team));
    }
    if (seat.role == Role::kRecordedPerson) {
        sparring_spawn_player(client_.get(), client, seat.name.c_str(), all.data(), all.size());
        if (!seat.spawned) {
            engine_.tell(client, "This server records your play\nto train its bots.");
        }
    } else {
        all.push_back(sparring_number("urgency", 1));
        all.push_back(sparring_number("thresholds.fire", kFireThreshold));
        all.insert(all.end(), chosen_.list().begin(), chosen_.list().end());
        if (sparring_spawn(client_.get(), client, all.data(), all.size(), SPARRING_ANY_SEED) != SPARRING_OK) {
            throw std::invalid_argument(std::string("sparring_controls: ") + sparring_last_error());
        }
        seat.inventory = {};
        roam(client, seat);
    }
    seat.spawned = true;
}

void Match::roam(int client, const Seat& seat) {
    if (has_map_) {
        sparring_order order = sparring_order_init(nullptr);
        order.map = map_.c_str();
        order.team = seat.team == 0 ? kFirstLoneTeam + client : seat.team;
        order.speed = engine_.whole_variable("g_speed");
        sparring_roam(client_.get(), client, &order);
    }
}

std::vector<Body> Match::gather_bodies() {
    std::vector<Body> bodies;
    const int seats = std::min(engine_.whole_variable("sv_maxclients"), kMaxClients);
    for (int client = 0; client < seats; ++client) {
        Seat& seat = seats_.at(static_cast<std::size_t>(client));
        mind_seat(client, seat);
        const Player& player = engine_.player(client);
        const bool alive = seat.team != kSpectators && is_alive(player) && engine_.entity(client).in_world != 0;
        const bool new_episode = seat.role == Role::kRecordedPerson && !seat.before;
        if (alive && seat.role != Role::kNone && (!seat.spawned || new_episode)) {
            spawn(client, seat);
        }
        if (alive && seat.role == Role::kServedBot && inventory_of(player) != seat.inventory) {
            seat.inventory = inventory_of(player);
            Controls controls;
            describe_weapons(controls, seat.inventory);
            sparring_configure(client_.get(), client, controls.list().data(), controls.list().size());
        }
        if (alive || (seat.before && player.health <= 0)) {
            bodies.push_back({client, player, seat.before.value_or(player)});
        }
        seat.before = alive ? std::optional{player} : std::nullopt;
        seat.action.reset();
    }
    return bodies;
}

void Match::exchange(int time_ms, const std::vector<Body>& bodies) {
    std::vector<sparring_actor> actors;
    std::vector<sparring_state> states;
    std::array<Sensed, kMaxClients> sensed;
    for (const Body& body : bodies) {
        if (is_alive(body.now)) {
            actors.push_back(actor_of(engine_, body));
        }
        if (seat(body.client).spawned) {
            states.push_back(state_of(engine_, body, bodies, sensed.at(states.size())));
            if (!has_map_) {
                add_walls(states.back(), engine_, body);
            }
        }
    }
    if (states.empty()) {
        sparring_update(client_.get());
        return;
    }
    sparring_tick tick = sparring_tick_init(time_ms / settings_.frame_ms, states.data(), states.size());
    tick.given = SPARRING_ACTORS;
    tick.actors = actors.data();
    tick.actor_count = actors.size();
    if (sparring_step_and_wait(client_.get(), &tick, wait_s(engine_)) < SPARRING_OK) {
        throw std::runtime_error(sparring_last_error());
    }
    for (std::size_t row = 0; row < states.size(); ++row) {
        take_action(*sparring_action_at(client_.get(), row), sensed.at(row), time_ms);
    }
}

void Match::take_action(const sparring_action& action, const Sensed& sensed, int time_ms) {
    const auto client = static_cast<int>(action.id);
    Seat& seat = seats_.at(static_cast<std::size_t>(client));
    if (action.served == 0 || !seat.before) {
        seat.rescue = {};
        return;
    }
    if (std::count(sensed.sees.begin(), sensed.sees.end(), action.target_id) > 0) {
        seat.sighted_ms = time_ms;
    }
    const bool in_fight = seat.sighted_ms && time_ms - *seat.sighted_ms < kFightOnMs;
    if (!has_map_) {
        seat.action = in_fight ? std::optional{action} : std::nullopt;
    } else if (!seat.rescue.is_needed(engine_, *seat.before, in_fight, time_ms)) {
        seat.action = action;
        doors_.look_ahead(engine_, client, client_.get(), map_, time_ms);
    }
}

}  // namespace openarena

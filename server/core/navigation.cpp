#include "navigation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "brink.hpp"
#include "crossing.hpp"
#include "msgpack.hpp"
#include "progress.hpp"
#include "roaming.hpp"
#include "route.hpp"
#include "steering.hpp"
#include "tactics.hpp"

namespace sparring {
namespace {

// Cells and patches in a second of the game's time, for each bot. A small match counts as one of kFewestBots.
constexpr double kSearchedAS = 6000;
constexpr std::size_t kFewestBots = 10;
constexpr int kMostSearched = 5000;      // in a tick
constexpr std::size_t kMostRoutes = 32;  // in a reply, which so stays within an engine's socket buffer
constexpr double kCarefulFollowS = 0.03;
constexpr double kMovedM = 1;
constexpr double kSearchAgainS = 0.25;
// Over its distance. The aim model misses a hidden target by about its apparent size.
constexpr double kWatchSize = 0.03;
constexpr double kRestingDeg = 1;

Navigator* find(Navigation& navigation, Id id) {
    const auto found = navigation.bots.find(id);
    return found == navigation.bots.end() ? nullptr : &found->second;
}

void gather_spawns(Team& team) {
    std::vector<Index>& spawns = team.danger.spawns;
    spawns.clear();
    for (const Navigator* member : team.members) {
        spawns.insert(spawns.end(), member->order.enemy_spawns.begin(), member->order.enemy_spawns.end());
    }
    std::sort(spawns.begin(), spawns.end());
    spawns.erase(std::unique(spawns.begin(), spawns.end()), spawns.end());
}

// For the goal that its order now has.
void set_out(Navigation& navigation, Navigator& bot) {
    bot.serial = ++navigation.serials;
    bot.needs_way = true;
    bot.owes_route = false;
    bot.routed_s = kNever;
    bot.failure = Failure::kNone;
    bot.progress.stuck = false;
    bot.progress.setbacks = 0;
}

void note_sighting(const Navigator& bot, const State& state) {
    std::vector<std::uint8_t>& possible = bot.team->danger.possible;
    if (state.visible > 0 && is_somebody(state.target_id) && !possible.empty() && bot.time_s == bot.routed_s) {
        if (const auto footing = locate(ground_of(bot), state.target - Vector{0, 0, kDefaultHeightM / 2})) {
            possible[patch_at(ground_of(bot), *footing)] = 1;
        }
    }
}

void sense(Navigator& bot, const State& state, const Timing& timing) {
    const Vector feet = feet_of(state);
    const double elapsed_s = timing.time_s - bot.time_s;
    const bool was_away = !(elapsed_s < kAbsentS);
    if (was_away && bot.crossing && bot.roaming) {  // it died there, which on a pad is seldom the pad's fault
        give_up_crossing(bot, bot.way.points[bot.crossing->start].action != Action::kJumpPad);
    }
    if (was_away) {
        bot.legs.velocity = bot.legs.expected = bot.wanted = {};
    } else if (elapsed_s > 0) {
        feel_legs(bot.legs, feet - bot.feet, elapsed_s, timing);
        if (bot.roaming && !bot.crossing) {
            notice_pad(bot, (feet - bot.feet) / elapsed_s);
        }
        bot.under_way = bot.under_way || length(bot.legs.velocity) > 0.2 * bot.order.top_m_s;
    }
    const bool jumped = was_away || level_m(feet, bot.feet) > kMovedM + 2 * bot.order.top_m_s * elapsed_s;
    bot.followed_s = jumped ? kNever : bot.followed_s;
    bot.time_s = timing.time_s;
    bot.tick_s =
        timing.free_running && !was_away ? std::clamp(elapsed_s, kShortestTickS, kLongestTickS) : timing.tick_s;
    bot.feet = feet;
    bot.eye = state.eye;
    bot.has_target = state.target_id != kNoTarget && (state.visible > 0 || !ladder_view(bot)) &&
                     (!bot.roaming || minds_target(bot, *bot.roaming, state));
    bot.footing = locate(ground_of(bot), feet, bot.footing);
    if (was_away || bot.engaged || !has_way(bot)) {
        restart_steps(bot, state.view.yaw);
        bot.trip.deadline_s = bot.time_s + trip_time_s(bot);
        bot.progress.made_s = bot.progress.waiting_since_s = bot.time_s;
        bot.progress.least_left_m = 1e9;
    }
    const bool has_moved = length(feet - bot.searched_from) > kMovedM && bot.time_s - bot.searched_s > kSearchAgainS;
    if (!bot.footing && !bot.crossing) {
        fail(bot, Failure::kBotOffMap);
        bot.needs_way = true;
    } else if (bot.changes_seen != changes_of(bot).version || (bot.failure == Failure::kNoWay && has_moved)) {
        bot.needs_way = true;
    }
}

bool is_route_due(const Navigator& bot) {
    const bool new_area = bot.footing && bot.footing->area != bot.routed_area;
    return bot.time_s - bot.routed_s + 1e-6 >= (new_area ? kRouteStepS / 2 : kRouteStepS);
}

void find_place(Navigator& bot, const Footing& footing, bool is_searched_for) {
    const double elapsed_s = std::min(bot.time_s - bot.followed_s, kRouteStepS);
    bot.followed_s = bot.time_s;
    const bool closely = bot.yielding || bot.time_s < bot.progress.careful_until_s;
    if (!bot.trip.arrived && !follow(bot.way, ground_of(bot), footing, closely) && !is_searched_for &&
        bot.time_s - bot.searched_s > kSearchAgainS) {
        bot.needs_way = true;
    }
    mind_arrival(bot);
    if (is_going(bot)) {
        mind_progress(bot, elapsed_s);
    }
}

void think(Navigator& bot, bool is_searched_for) {
    mind_crossing(bot);
    const bool route_due = is_route_due(bot);
    const double followed_ago_s = bot.time_s - bot.followed_s;
    const bool careful = is_going(bot) && followed_ago_s >= kCarefulFollowS && keeps_to_way(bot, {});
    if (bot.footing && !bot.crossing && (route_due || careful || std::isinf(followed_ago_s))) {
        find_place(bot, *bot.footing, is_searched_for);
    }
    if (route_due) {
        mind_yielding(bot);
        forget_bumps(bot);
        bot.routed_s = bot.time_s;
        bot.routed_area = bot.footing ? bot.footing->area : 0;
        bot.owes_route = bot.trip.order == bot.serial;
    }
}

// Returns whether the rules chose it.
bool choose_velocity(Navigator& bot) {
    if (!is_going(bot)) {
        bot.wanted = {};
        return false;
    }
    if (bot.crossing) {
        bot.wanted = crossing_velocity(bot, *bot.crossing);
        return true;
    }
    const Traffic traffic = traffic_for(bot);
    if (!keeps_to_way(bot, traffic)) {
        bot.wanted = stepping_velocity(bot);
        return false;
    }
    bot.wanted = bot.steps.before.velocity = bot.steps.latest.velocity = along_way(bot, traffic);
    return true;
}

// A roaming bot is always at a run, and may be on any part of the map.
void mind_edges(Navigator& bot) {
    bot.wanted = bot.wanted * std::min(speed_at_edge_m_s(bot) / std::max(length(bot.wanted), 1e-9), 1.0);
    if (bot.footing && !bot.crossing) {
        bot.wanted = keep_from_brink(bot, *bot.footing, bot.wanted);
    }
}

// Change the row to what the aim model is to see.
void guide_view(Navigator& bot, Row& row, double frame_s) {
    State& state = row.state;
    const Steps& steps = bot.steps;
    if (const auto sent = bot.sent) {  // an input that the game does not report is the one that was sent
        state.inputs.forward = sent_or(state.inputs.forward, sent->forward);
        state.inputs.right = sent_or(state.inputs.right, sent->right);
        state.inputs.buttons[kJump] = sent_or(state.inputs.buttons[kJump], sent->jump ? 1 : 0);
    }
    if (!has_way(bot)) {
        return;
    }
    bot.watch = bot.eye + direction({steps.gait.yaw_deg, steps.pitch_deg}) * steps.view_m;
    if (!bot.has_target) {
        state.target_id = kPlaceOnRoute;
        state.target = *bot.watch;
        state.target_velocity = sent_or(state.velocity, bot.legs.velocity);
        state.target_height = kWatchSize * steps.view_m;
        state.visible = state.projectile = 0;
        const double yaw_deg = yaw_at(steps, bot.time_s + frame_s);
        row.guide = Guide{yaw_deg, yaw_deg == yaw_at(steps, bot.time_s) ? kRestingDeg : 0};
    }
}

Steering steer(Navigator& bot, double yaw_deg) {
    Steering steering;
    if (!is_going(bot)) {
        bot.legs.keys = {};
        bot.legs.expected = bot.legs.asked[0] = {};
    } else if (bot.manner.uses_keys) {
        steering = to_keys(bot.legs, bot.wanted, bot.order.top_m_s, yaw_deg, bot.time_s, bot.tick_s);
    } else {
        steering = to_axes(bot.legs, bot.wanted, bot.order.top_m_s, yaw_deg, bot.tick_s);
    }
    press_buttons(bot, steering);
    if (bot.roaming) {
        steering.jump = takes_off(bot).value_or(steering.jump);
    }
    return steering;
}

}  // namespace

void give_order(Navigation& navigation, Id id, const std::string& site, std::int32_t team, Order order) {
    Site& on = navigation.sites.at(site);
    const auto old_team = navigation.teams.find({site, team});
    if (const Navigator* bot = find(navigation, id);
        bot != nullptr && (old_team == navigation.teams.end() || bot->team != &old_team->second)) {
        forget(navigation, id);
    }
    Navigator& bot = navigation.bots[id];
    if (bot.team == nullptr) {
        bot.team = &navigation.teams[{site, team}];
        bot.team->site = &on;
        bot.team->members.push_back(&bot);
    }
    bot.id = id;
    bot.order = std::move(order);
    bot.roaming = bot.order.roams ? std::optional{Roaming{}} : std::nullopt;
    set_out(navigation, bot);
    gather_spawns(*bot.team);
}

void set_manner(Navigation& navigation, Id id, const Manner& manner) {
    Navigator& bot = navigation.bots.at(id);
    const bool replanned = manner.urgency != bot.manner.urgency;
    bot.manner = manner;
    bot.trip.deadline_s = replanned ? bot.time_s + trip_time_s(bot) : bot.trip.deadline_s;
}

void forget(Navigation& navigation, Id id) {
    const Navigator* bot = find(navigation, id);
    if (bot == nullptr) {
        return;
    }
    if (navigation.planner.bot == id) {
        navigation.planner.bot.reset();
    }
    Team& team = *bot->team;
    team.members.erase(std::find(team.members.begin(), team.members.end(), bot));
    gather_spawns(team);
    if (team.members.empty()) {
        navigation.teams.erase(std::find_if(navigation.teams.begin(), navigation.teams.end(),
                                            [&](const auto& each) { return &each.second == &team; }));
    }
    navigation.bots.erase(id);
}

bool is_waiting(const Navigation& navigation) {
    return std::any_of(navigation.bots.begin(), navigation.bots.end(),
                       [](const auto& each) { return is_waiting(each.second); });
}

void begin_tick(Navigation& navigation, Tick& tick) {
    const Timing& timing = tick.timing;
    for (auto& [name, site] : navigation.sites) {
        refresh(site.changes, *site.ground);
    }
    const auto bots = static_cast<double>(std::max(navigation.bots.size(), kFewestBots));
    const int budget = std::min(static_cast<int>(bots * kSearchedAS * timing.tick_s), kMostSearched);
    int for_choices = budget / 2;
    for (const Row& row : tick.rows) {
        if (Navigator* bot = find(navigation, row.id)) {
            sense(*bot, row.state, timing);
            if (auto goal = bot->roaming ? choose_goal(*bot, *bot->roaming, row.state, for_choices) : std::nullopt) {
                bot->order.goal = std::move(*goal);
                set_out(navigation, *bot);
            }
        }
    }
    plan(navigation.planner, navigation.bots, budget - budget / 2 + std::max(for_choices, 0));
    for (Row& row : tick.rows) {
        Navigator* bot = find(navigation, row.id);
        if (bot == nullptr) {
            continue;
        }
        const double frame_s = static_cast<double>(frame_stride(bot->tick_s)) * bot->tick_s;
        if (has_way(*bot)) {
            think(*bot, navigation.planner.bot == bot->id);
            note_sighting(*bot, row.state);
            take_answer(*bot, row.state.view.yaw);
        }
        const bool ruled = choose_velocity(*bot);
        if (bot->roaming && is_going(*bot)) {
            mind_falls(*bot, *bot->roaming);
            mind_edges(*bot);
        }
        navigation.going_s += is_going(*bot) ? bot->tick_s : 0;
        navigation.ruled_s += ruled ? bot->tick_s : 0;
        ask_if_due(*bot, *navigation.batch, frame_s);
        guide_view(*bot, row, frame_s);
    }
}

void end_tick(Navigation& navigation, const Tick& tick, Actions& actions) {
    for (std::size_t row = 0; row < tick.rows.size(); ++row) {
        Navigator* bot = find(navigation, tick.rows[row].id);
        if (bot == nullptr) {
            continue;
        }
        Inputs& inputs = actions.inputs.at(row);
        bot->engaged = actions.notes.at(row).engaged && !((bot->manner.pushes || presses_on(*bot)) && is_going(*bot));
        bot->sent.reset();
        if (bot->roaming) {
            bot->roaming->clumsiness = clumsiness(actions.notes.at(row).skill);
        }
        if (!bot->engaged) {
            const Steering steering =
                steer(*bot, actions.views.at(row * static_cast<std::size_t>(1 + actions.plan_ticks)).yaw);
            inputs.forward = steering.forward;
            inputs.right = steering.right;
            inputs.buttons[kJump] = steering.jump ? 1 : 0;
            bot->sent = steering;
        }
        if (bot->roaming && stands_to_shoot(*bot, *bot->roaming)) {
            inputs.forward = inputs.right = inputs.buttons[kJump] = 0;
            bot->engaged = true;
            bot->sent.reset();
        }
        const bool is_low = bot->footing && ground_of(*bot).areas[bot->footing->area].crouch;
        inputs.buttons[kCrouch] = is_low || (bot->sent && bot->sent->crouch) ? 1 : inputs.buttons[kCrouch];
    }
}

void add_routes(Navigation& navigation, std::string& fields) {
    std::array<Navigator*, kMostRoutes> owing{};
    std::size_t count = 0;
    auto next = navigation.last_routed ? navigation.bots.upper_bound(*navigation.last_routed) : navigation.bots.begin();
    for (std::size_t looked = 0; looked < navigation.bots.size() && count < kMostRoutes; ++looked, ++next) {
        next = next == navigation.bots.end() ? navigation.bots.begin() : next;
        if (next->second.owes_route) {
            owing[count++] = &next->second;
        }
    }
    navigation.last_routed = count == kMostRoutes ? std::optional{owing.back()->id} : std::nullopt;
    if (count == 0) {
        return;
    }
    const std::string others = fields.substr(1);  // `errors` stays last, where a reader in a hurry can find it
    fields.resize(1);
    ++fields[0];
    std::array<char, 32> head{};
    msgpack::Writer out{head.data()};
    out.string("routes");
    out.list_head(count);
    fields.append(head.data(), out.at);
    for (std::size_t number = 0; number < count; ++number) {
        pack_route(fields, *owing[number], navigation.convention);
        owing[number]->owes_route = false;
    }
    fields += others;
}

}  // namespace sparring

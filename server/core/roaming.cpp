#include "roaming.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "noise.hpp"

namespace sparring {
namespace {

constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr int kMostPatches = 2000;

constexpr double kReconsiderS = 0.5;
constexpr double kSetOutM = 6;  // added to every distance, so that what is nearest does not always win
constexpr double kLoyalty = 1.3;
constexpr double kLeftToMate = 0.2;
constexpr double kClaimM = 6;
constexpr double kWandering = 0.002;  // the appeal of going anywhere
constexpr double kHunting = 0.8;
constexpr double kUnarmed = 0.1;
constexpr double kCaution = 0.7;
constexpr double kEnemyMovedM = 3;

constexpr double kNearM = 12;
constexpr double kStillInMindS = 1.2;
constexpr double kOutOfFightS = 0.5;
constexpr float kDetourM = 100;  // that it would take, rather than a way that has failed

constexpr double kStanding = 0.7;
constexpr double kSpellS = 0.7;
constexpr double kBeginnerKnowsM = 2.5;  // how far off an item may be, and it is so many times that for a good player
constexpr double kKnowsMoreBy = 100;

constexpr double kLingerS = 0.6;  // on an item, before it takes it that it cannot have it
constexpr double kShunS = 20;
constexpr int kMostSetbacks = 3;

// By a link that did not carry one of the team, or past something that it has walked into more than once.
bool has_failed(const Team& team, Index from, Index onto) {
    const Vector start = team.site->ground->patches[from].point;
    const Vector end = team.site->ground->patches[onto].point;
    const auto lies_between = [&](const Bump& bump) {
        return bump.lasting && length(bump.centre - (start + end) / 2) < bump.radius_m + 0.5;
    };
    return is_spurned(team.site->changes, start, end) ||
           std::any_of(team.bumps.begin(), team.bumps.end(), lies_between);
}

bool is_shut(const Ground& ground, const Changes& changes, Index from, Index onto) {
    if (!is_near_block(changes, from)) {
        return false;
    }
    const auto start = locate(ground, ground.patches[from].point);
    const auto end = locate(ground, ground.patches[onto].point);
    return start && end && (is_barred(changes, from, *start, *end) || is_blocked(changes, onto, *end));
}

// How far it is to each patch, for as many as the limit allows.
std::vector<float> distances_from(const Team& team, Index start, int& budget) {
    const Ground& ground = *team.site->ground;
    const Changes& changes = team.site->changes;
    std::vector<float> distances_m(ground.patches.size(), kFar);
    std::priority_queue<std::pair<float, Index>, std::vector<std::pair<float, Index>>, std::greater<>> open;
    const auto offer = [&](Index patch, float distance_m) {
        if (distance_m < distances_m[patch]) {
            distances_m[patch] = distance_m;
            open.emplace(distance_m, patch);
        }
    };
    offer(start, 0);
    for (int settled = 0; !open.empty() && settled < kMostPatches;) {
        const auto [distance_m, patch] = open.top();
        open.pop();
        if (distance_m > distances_m[patch]) {
            continue;
        }
        ++settled;
        --budget;
        for (const Exit& exit : ground.patches[patch].exits) {
            if (is_shut(ground, changes, patch, exit.onto)) {
                continue;
            }
            offer(exit.onto, distance_m + exit.length_m + (has_failed(team, patch, exit.onto) ? kDetourM : 0));
        }
        for (const Link& link : changes.sorted_links) {
            if (ground.cells[link.from].patch == patch) {
                offer(ground.cells[link.onto].patch, distance_m + toll_of(link));
            }
        }
    }
    return distances_m;
}

// Whoever set out for it first keeps it, unless another is much nearer.
bool is_left_to_mate(const Navigator& bot, const Roaming& roaming, Id item, double distance_m) {
    const double claim_m = roaming.errand.item == item ? -kClaimM : kClaimM;
    return std::any_of(bot.team->members.begin(), bot.team->members.end(), [&](const Navigator* mate) {
        return is_mate(bot, *mate) && mate->roaming && mate->roaming->errand.item == item &&
               mate->roaming->errand.distance_m < distance_m + claim_m;
    });
}

// What a choice is made from.
struct Prospect {
    std::vector<float> distances_m;  // to each patch
    double health = 1;
    double armament = 0;
    double readiness = 1;                        // for a fight, from 0 to 1
    std::optional<Vector> enemy = std::nullopt;  // where its target stands, or is thought to
};

// Less than 1 for a place that its enemy is nearer to, unless it is ready to fight for it.
double safety(const Navigator& bot, const Prospect& prospect, Vector place) {
    const bool guarded = prospect.enemy && length(*prospect.enemy - place) < length(bot.feet - place);
    return guarded ? 1 - kCaution * (1 - prospect.readiness) : 1;
}

void consider_items(Errand& best, const Navigator& bot, const Roaming& roaming, const Prospect& prospect) {
    const double knows_m = kBeginnerKnowsM * std::pow(kKnowsMoreBy, 1 - roaming.clumsiness);
    for (const auto& [id, item] : bot.team->site->items) {
        const double distance_m = prospect.distances_m[item.patch];
        double appeal =
            value_of(item, bot.manner.weapons, prospect.armament, prospect.health) / (distance_m + kSetOutM);
        appeal *= roaming.errand.item == id ? kLoyalty : 1;
        if (appeal > best.appeal && (distance_m < knows_m || roaming.errand.item == id) &&
            roaming.shunned_s.count(id) == 0) {
            appeal *= safety(bot, prospect, item.footing.point);
            appeal *= is_left_to_mate(bot, roaming, id, distance_m) ? kLeftToMate : 1;
            best = appeal > best.appeal ? Errand{Quest::kItem, item.footing, id, distance_m, appeal} : best;
        }
    }
}

void consider_enemy(Errand& best, const Footing& place, double distance_m, const Prospect& prospect) {
    if (const double appeal = kHunting * prospect.readiness / (distance_m + kSetOutM); appeal > best.appeal) {
        best = {Quest::kEnemy, place, kNobody, distance_m, appeal};
    }
}

Prospect survey(const Navigator& bot, const Footing& footing, const State& state, int& budget) {
    const Site& site = *bot.team->site;
    Prospect prospect{distances_from(*bot.team, patch_at(*site.ground, footing), budget), sent_or(state.health, 1),
                      armament(bot.manner.weapons, site.weapon_worths)};
    const bool unarmed = prospect.armament == 0 && !site.weapon_worths.empty();
    prospect.readiness = prospect.health * prospect.health * (unarmed ? kUnarmed : 1);
    if (is_somebody(state.target_id)) {
        prospect.enemy = state.target - Vector{0, 0, sent_or(state.target_height, kDefaultHeightM) / 2};
    }
    return prospect;
}

// The further of two places that it can reach.
Errand wander(const Navigator& bot, Roaming& roaming, const std::vector<float>& distances_m) {
    const Ground& ground = ground_of(bot);
    std::vector<Index> reached;
    for (Index patch = 0; patch < distances_m.size(); ++patch) {
        if (distances_m[patch] < kFar) {
            reached.push_back(patch);
        }
    }
    const Dice dice = roll_for(Purpose::kRoaming, bot.order.seed, roaming.draws++);
    const auto drawn = [&](Die die) {
        return reached[static_cast<std::size_t>(uniform(die) * static_cast<double>(reached.size()))];
    };
    const Index patch = drawn(dice[distances_m[drawn(dice[0])] > distances_m[drawn(dice[1])] ? 0 : 1]);
    return {Quest::kAnywhere, locate(ground, ground.patches[patch].point), kNobody, distances_m[patch], kWandering};
}

// Whether it has arrived to no purpose, or cannot get there.
bool is_fruitless(const Navigator& bot, Roaming& roaming) {
    const bool there = bot.trip.arrived && bot.trip.order == bot.serial;
    roaming.going_s = there ? roaming.going_s : bot.time_s;
    const double linger_s = roaming.errand.quest == Quest::kItem ? kLingerS : 0;
    return bot.time_s - roaming.going_s > linger_s || bot.failure == Failure::kNoWay || bot.progress.stuck ||
           bot.progress.setbacks >= kMostSetbacks;
}

bool is_same(const Errand& one, const Errand& other) {
    return one.quest == other.quest && one.item == other.item && one.place && other.place &&
           length(one.place->point - other.place->point) <= (one.quest == Quest::kEnemy ? kEnemyMovedM : 0);
}

}  // namespace

std::optional<Goal> choose_goal(Navigator& bot, Roaming& roaming, const State& state, int& budget) {
    Errand& errand = roaming.errand;
    const Site& site = *bot.team->site;
    roaming.sighted_s =
        state.visible > 0 || state.hurt_by.value_or(kNobody) != kNobody ? bot.time_s : roaming.sighted_s;
    const bool is_gone = errand.quest == Quest::kItem && site.items.count(errand.item) == 0;
    const bool fruitless = is_fruitless(bot, roaming);
    const bool due = bot.time_s - roaming.decided_s >= kReconsiderS || is_gone;
    if (!due || !bot.footing || bot.crossing || budget <= 0) {
        return std::nullopt;
    }
    roaming.decided_s = bot.time_s;
    for (auto shunned = roaming.shunned_s.begin(); shunned != roaming.shunned_s.end();) {
        shunned = bot.time_s - shunned->second > kShunS ? roaming.shunned_s.erase(shunned) : std::next(shunned);
    }
    if (fruitless && errand.quest == Quest::kItem && !is_gone) {
        roaming.shunned_s[errand.item] = bot.time_s;
    }

    const Prospect prospect = survey(bot, *bot.footing, state, budget);
    const bool wanders_on = errand.quest == Quest::kAnywhere && errand.place && !fruitless;
    Errand best = wanders_on ? errand : wander(bot, roaming, prospect.distances_m);
    consider_items(best, bot, roaming, prospect);
    roaming.enemy_is_near = false;
    if (const auto place = prospect.enemy ? locate(*site.ground, *prospect.enemy) : std::nullopt) {
        const Index patch = patch_at(*site.ground, *place);
        const double distance_m = prospect.distances_m[patch];
        roaming.enemy_is_near =
            distance_m < kNearM || site.ground->patches[patch_at(*site.ground, *bot.footing)].sees[patch];
        if (!fruitless || errand.quest != Quest::kEnemy) {
            consider_enemy(best, *place, distance_m, prospect);
        }
    }
    if (is_same(best, errand) && !fruitless) {
        errand.distance_m = best.distance_m;
        return std::nullopt;
    }
    errand = best;
    return Goal{"the place that bot " + std::to_string(bot.id) + " chose", nullptr, errand.place};
}

bool stands_to_shoot(const Navigator& bot, const Roaming& roaming) {
    if (roaming.clumsiness == 0 || bot.crossing || bot.time_s - roaming.sighted_s > kOutOfFightS) {
        return false;
    }
    const auto spell = static_cast<std::uint64_t>(static_cast<std::int64_t>(bot.time_s / kSpellS));
    return uniform(roll_for(Purpose::kRoaming, ~bot.order.seed, spell)[0]) <
           kStanding * roaming.clumsiness * roaming.clumsiness;
}

bool minds_target(const Navigator& bot, const Roaming& roaming, const State& state) {
    return state.visible > 0 || roaming.enemy_is_near || bot.time_s - roaming.sighted_s < kStillInMindS;
}

bool presses_on(const Navigator& bot) {
    if (!bot.roaming || bot.manner.has_stance) {
        return false;
    }
    const Errand& errand = bot.roaming->errand;
    return bot.crossing || bot.time_s - bot.roaming->sighted_s > kOutOfFightS || errand.quest == Quest::kItem;
}

}  // namespace sparring

#include "footsteps.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "crossing.hpp"
#include "steering.hpp"

namespace sparring {
namespace {

constexpr double kHoldS = 10;  // for which a bot that has arrived means to stay
constexpr double kLostViewDeg = 30;
constexpr double kLostViewS = 0.4;
constexpr double kSteepestDeg = 15;
constexpr double kUsualPitchDeg = -1.5;
constexpr double kNearestViewM = 6;

Dice dice_of(const Navigator& bot) { return roll_for(Purpose::kWalking, bot.order.seed, bot.steps.count); }

Company company_of(const Navigator& bot) {
    Company company;
    for (const Navigator* mate : bot.team->members) {
        if (is_mate(bot, *mate)) {
            meet(company, bot.feet, {mate->feet, mate->legs.velocity});
        }
    }
    return company;
}

double time_left_s(const Navigator& bot) {
    if (bot.trip.arrived) {
        return kHoldS;
    }
    const double flat_out_s = std::max(bot.way.left_m / bot.order.top_m_s, 2 * kFootstepS);
    return traffic_for(bot).lags ? flat_out_s : std::max(bot.trip.deadline_s - bot.steps.next_s, flat_out_s);
}

// The recordings that it learned from have no pitch. It looks at head height over the floor in view.
void look_along(Steps& steps, Vector floor_ahead) {
    steps.view_m = std::max(length(level(floor_ahead)), kNearestViewM);
    const double slope_deg = std::atan2(floor_ahead.z, steps.view_m) * kDegreesPerRadian;
    steps.pitch_deg += 0.3 * (std::clamp(slope_deg, -kSteepestDeg, kSteepestDeg) + kUsualPitchDeg - steps.pitch_deg);
}

Vector allowed_velocity(Navigator& bot, const Footing& from, Vector drawn) {
    const Traffic traffic = traffic_for(bot);
    if (!is_going(bot) || bot.crossing || keeps_to_way(bot, traffic)) {
        return bot.wanted;
    }
    const double speed_m_s = std::min(length(drawn), traffic.most_m_s);
    const Vector clear = keep_clear(bot, from, drawn * (speed_m_s / std::max(length(drawn), 1e-9)));
    if (length(clear) == 0 && speed_m_s > 0 && mate_in_the_way(bot) != nullptr) {
        bot.progress.careful_until_s = bot.time_s + 1.5;
    }
    return clear;
}

}  // namespace

void answer(WalkBatch& batch, const std::vector<Bins>& bins) {
    const auto is_valid = [](const Bins& row) {
        return std::all_of(row.begin(), row.end(), [](std::int64_t bin) { return bin >= 0 && bin < kBins; });
    };
    if (bins.size() != batch.answers.size() || !std::all_of(bins.begin(), bins.end(), is_valid)) {
        throw std::invalid_argument("a walker answers each question with three bins");
    }
    for (std::size_t row = 0; row < bins.size(); ++row) {
        *batch.answers[row] = bins[row];
    }
    batch.features.clear();
    batch.styles.clear();
    batch.last.clear();
    batch.dice.clear();
    batch.answers.clear();
}

void restart_steps(Navigator& bot, double yaw_deg) {
    Steps& steps = bot.steps;
    steps.gait = fresh_gait(yaw_deg);
    steps.before = steps.latest = {bot.time_s - kFootstepS, {}, yaw_deg, 0};
    steps.next_s = bot.time_s + kFootstepS;
    steps.in_view_s = bot.time_s;
    steps.drawn_m_s = 0;
    steps.view_m = kNearestViewM;
    steps.asked_from.reset();
}

void ask_if_due(Navigator& bot, WalkBatch& batch, double frame_s) {
    Steps& steps = bot.steps;
    if (steps.asked_from || !bot.footing || !has_way(bot) || bot.time_s + bot.tick_s + frame_s < steps.next_s + 1e-6) {
        return;
    }
    steps.next_s = std::max(steps.next_s, bot.time_s);
    Team& team = *bot.team;
    const Ground& ground = ground_of(bot);
    const Footing from = trace(ground, *bot.footing, bot.footing->point + bot.wanted * (steps.next_s - bot.time_s)).end;
    const Index patch = patch_at(ground, from);
    spread(team.danger, ground, bot.time_s);
    clear_view(team.danger, ground, patch, from.point, steps.gait.yaw_deg);
    const Threats threats = find_threats(team.danger, ground, patch, from.point, steps.gait.yaw_deg);
    if (!bot.crossing && !keeps_to_way(bot, {})) {
        follow(bot.way, ground, from);
    }
    const Habits* habits = team.site->habits.get();
    const Outlook outlook = look({ground, bot.way, steps.gait, from, threats, company_of(bot),
                                  habits != nullptr ? &habits->looks[patch] : nullptr, time_left_s(bot),
                                  bot.order.full_m_s, bot.order.top_m_s / bot.order.full_m_s});
    steps.danger_m = threats.nearest_m;
    look_along(steps, outlook.floor_in_view - from.point);

    const Dice dice = dice_of(bot);
    const auto die = [&](std::size_t number) { return static_cast<float>(uniform(dice[number])); };
    steps.asked_from = from;
    *steps.answer = std::nullopt;
    batch.features.push_back(outlook.features);
    batch.styles.push_back(bot.order.style);
    batch.last.push_back(outlook.last);
    batch.dice.push_back({die(0), die(1), die(2)});
    batch.answers.push_back(steps.answer);
}

void take_answer(Navigator& bot, double view_yaw_deg) {
    Steps& steps = bot.steps;
    Gait& gait = steps.gait;
    if (std::abs(wrap(view_yaw_deg - yaw_at(steps, bot.time_s))) < kLostViewDeg) {
        steps.in_view_s = bot.time_s;
    }
    const std::optional<Bins>& bins = *steps.answer;
    if (!steps.asked_from || !bins) {
        return;
    }
    const Footstep drawn = footstep_in(*bins, gait.last[0], dice_of(bot));
    steps.drawn_m_s = std::min(drawn.speed * bot.order.full_m_s, bot.order.top_m_s);
    const Vector velocity =
        allowed_velocity(bot, *steps.asked_from, turned({steps.drawn_m_s, 0, 0}, gait.heading_deg + drawn.swerve_deg));
    double turn_deg = drawn.turn_deg;
    if (const auto climbing = ladder_view(bot)) {
        turn_deg = std::clamp(wrap(climbing->yaw - gait.yaw_deg), -60.0, 60.0);
        steps.pitch_deg = climbing->pitch;
    } else if (bot.has_target) {
        turn_deg = wrap(view_yaw_deg - gait.yaw_deg);
    } else if (bot.time_s - steps.in_view_s > kLostViewS) {
        gait.yaw_deg = view_yaw_deg;
    }
    steps.before = steps.latest;
    steps.latest = {steps.next_s, velocity, gait.yaw_deg, turn_deg};
    take(gait, footstep_to(gait, velocity / bot.order.full_m_s, turn_deg));
    steps.next_s += kFootstepS;
    steps.asked_from.reset();
    ++steps.count;
}

Vector stepping_velocity(const Navigator& bot) {
    const Steps& steps = bot.steps;
    const double earlier = std::clamp((steps.latest.start_s - bot.time_s) / bot.tick_s, 0.0, 1.0);
    return steps.before.velocity * earlier + steps.latest.velocity * (1 - earlier);
}

double yaw_at(const Steps& steps, double time_s) {
    const Step& step = time_s < steps.latest.start_s ? steps.before : steps.latest;
    return step.yaw_deg + step.turn_deg * std::clamp((time_s - step.start_s) / kFootstepS, 0.0, 1.0);
}

}  // namespace sparring

// A match's bots: enough to bring each back, and the newest word on it from the server.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "columns.hpp"
#include "controls.hpp"
#include "navigation.hpp"
#include "types.hpp"
#include "wire.hpp"

namespace sparring::detail {

struct Bot {
    wire::Map spawn, order;
    Controls changes;  // apart from the spawn, so that one which the server refuses cannot keep the bot away
    bool person = false;
    std::int64_t first_serial = 0;  // earlier frames of the history are of its last life
    Tick born_after = -1;           // replies up to this tick were for its last life
    Tick ordered_after = -1;        // routes up to this tick were for its last order
    Tick plan_tick = -1;
    std::vector<Action> plan;
    std::optional<Route> route;
    bool steered = false;         // it has a kill_share
    std::optional<double> skill;  // where the server has steered it to, or what the game has set since
    Tick skill_after = -1;        // replies up to this tick were made before the game set its skill

    void change(const Controls& controls, Tick sent_tick) {
        changes.update(controls);
        const auto fields = controls.fields();
        if (fields.has("kill_share")) steered = fields.number("kill_share").has_value();
        if (!fields.has("skill")) return;
        skill = fields.number("skill");
        skill_after = sent_tick;
    }

    std::optional<Action> action(Tick tick) const {
        const Tick late = tick - plan_tick;
        if (late < 0 || late >= static_cast<Tick>(plan.size())) return std::nullopt;
        return plan[static_cast<std::size_t>(late)];
    }
};

class Roster {
public:
    Tick sent_tick = -1;
    bool crowded = false;  // this server has turned away something that it may take later

    Roster(double tick_rate, std::function<void(std::string)> send, std::function<void(Fault)> report)
        : tick_rate_(tick_rate), send_(std::move(send)), report_(std::move(report)) {}

    Bot* find(Id id) { return bots_.count(id) ? &bots_.at(id) : nullptr; }
    std::optional<Route> route(Id id) const { return bots_.count(id) ? bots_.at(id).route : std::nullopt; }

    std::vector<Id> people(const std::vector<BotState>& states) const {
        std::vector<Id> ids;
        for (const auto& state : states) {
            if (bots_.count(state.id) && bots_.at(state.id).person) ids.push_back(state.id);
        }
        return ids;
    }

    void spawn(Id id, wire::Map fields, bool person, std::int64_t first_serial) {
        const Bot last_life = std::exchange(bots_[id], Bot());
        auto& bot = bots_[id];
        bot.steered = fields.number("kill_share").has_value();
        bot.spawn = std::move(fields);
        bot.person = person;
        bot.first_serial = first_serial;
        bring_back(id, bot);
        // Not sent now, since this server keeps it too.
        if (last_life.steered && bot.steered) bot.skill = last_life.skill;
    }

    void configure(Id id, const Controls& controls) {
        if (auto* bot = find(id)) bot->change(controls, sent_tick);
        send_bot("configure", id, controls.fields());
    }

    // An empty order stops the bot.
    void navigate(Id id, const wire::Map& order) {
        if (auto* bot = find(id)) {
            bot->order = order;
            bot->ordered_after = sent_tick;
            bot->route.reset();
        }
        send_bot("navigate", id, order.empty() ? wire::Map().set("goal", std::optional<Id>()) : order);
    }

    void despawn(Id id) {
        bots_.erase(id);
        send_(wire::message("despawn").set("ids", std::vector<Id>{id}).bytes());
    }

    void move_to_new_connection() {
        sent_tick = -1;
        crowded = false;
        for (auto& [id, bot] : bots_) bring_back(id, bot);
    }

    void take_actions(Tick tick, const wire::Reader& reply, const std::vector<std::string>& own_buttons) {
        for (auto& [id, plan] : wire::read_plans(reply, own_buttons)) {
            auto* bot = find(id);
            if (!bot || tick <= bot->born_after) continue;
            if (bot->steered && tick > bot->skill_after && plan[0].skill) bot->skill = plan[0].skill;
            bot->plan_tick = tick;
            bot->plan = std::move(plan);
        }
        for (auto& fault : wire::read_faults(reply)) take_tick_error(tick, std::move(fault));
        for (const auto& entry : reply.entries("routes")) take_route(tick, entry.get<Id>("id"), entry);
    }

    void take_control_reply(const wire::Reader& reply) {
        if (reply.has("seeds")) take_seeds(reply);
        for (auto& fault : wire::read_faults(reply)) {
            crowded |= fault.code == "capacity";
            // An expiry is left to the bot's next tick, whose number tells which life it is about.
            if (fault.code != "expired") report_(std::move(fault));
        }
    }

private:
    void bring_back(Id id, Bot& bot) {
        bot.born_after = bot.ordered_after = bot.skill_after = sent_tick;
        send_bot("spawn", id, bot.spawn);
        auto changes = bot.changes.fields();
        if (bot.steered && bot.skill) changes.set("skill", *bot.skill);
        if (!changes.empty()) send_bot("configure", id, std::move(changes));
        if (!bot.order.empty()) send_bot("navigate", id, bot.order);
    }

    void send_bot(const char* type, Id id, wire::Map fields) {
        send_(wire::message(type).set_list_of_one("bots", fields.set("id", id)).bytes());
    }

    void take_tick_error(Tick tick, Fault fault) {
        auto* bot = fault.id ? find(*fault.id) : nullptr;
        const bool due = bot && static_cast<double>(tick - bot->born_after) >= (crowded ? tick_rate_ : 1);
        if (fault.code == "expired" && !due) return;
        if (due && (fault.code == "expired" || (fault.code == "unknown_bot" && crowded))) bring_back(*fault.id, *bot);
        report_(std::move(fault));
    }

    void take_route(Tick tick, Id id, const wire::Reader& entry) {
        auto* bot = find(id);
        if (!bot || tick <= bot->ordered_after) return;
        const bool was_stuck = bot->route && bot->route->stuck;
        auto route = wire::read_route(entry);
        if (!entry.ok()) return;
        bot->route = std::move(route);
        // Every route says `stuck` for as long as that lasts, and only the first is a fault.
        if (!entry.has("error") || (was_stuck && bot->route->stuck)) return;
        if (!bot->route->stuck) bot->route.reset();
        const auto fault = wire::read_fault(entry.child("error"));
        if (entry.ok()) report_({fault.code, fault.message, id});
    }

    void take_seeds(const wire::Reader& reply) {
        const auto ids = reply.get<std::vector<Id>>("ids"), seeds = reply.get<std::vector<Id>>("seeds");
        if (seeds.size() < ids.size()) reply.fail("seeds is too short");
        for (std::size_t row = 0; reply.ok() && row < ids.size(); ++row) {
            if (auto* bot = find(ids[row])) bot->spawn.set("seed", seeds.at(row));
        }
    }

    double tick_rate_;
    std::function<void(std::string)> send_;
    std::function<void(Fault)> report_;
    std::map<Id, Bot> bots_;
};

}  // namespace sparring::detail

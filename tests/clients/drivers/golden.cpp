// Plays the golden cases on stdin, and writes each event's outcome to stdout. Both are msgpack.
#define SPARRING_WIDE_IDS

#include <iostream>
#include <iterator>
#include <sparring/match.hpp>

using namespace sparring;
using msgpack::object;
using wire::find;
using wire::get;
using Objects = std::vector<object>;

#define READ(into, from, name) into.name = wire::get_or(from, #name, into.name)
#define CALL(on, from, name, ...) \
    if (auto* value = find(from, #name)) on.name(value->as<__VA_ARGS__>())

std::optional<WeaponOptions> read_weapon(const object& o) {
    if (o.is_nil()) return std::nullopt;
    WeaponOptions weapon;
    CALL(weapon, o, trigger, std::string);
    CALL(weapon, o, refire_ms, double);
    CALL(weapon, o, charge_ms, double);
    CALL(weapon, o, speed, double);
    CALL(weapon, o, gravity, double);
    CALL(weapon, o, splash_radius, double);
    CALL(weapon, o, range, double);
    CALL(weapon, o, id, int);
    CALL(weapon, o, damage, double);
    CALL(weapon, o, spread_deg, double);
    CALL(weapon, o, draw_ms, double);
    CALL(weapon, o, ammo, double);
    return weapon;
}

Controls read_controls(const object& bot) {
    Controls controls;
    if (auto* value = find(bot, "identity")) {
        value->type == msgpack::type::MAP ? controls.blend(value->as<std::map<std::string, double>>())
                                          : controls.identity(value->as<std::string>());
    }
    CALL(controls, bot, skill, std::optional<double>);
    CALL(controls, bot, hold_fire, bool);
    CALL(controls, bot, reaction_ms, double);
    CALL(controls, bot, max_turn_deg_s, std::optional<double>);
    CALL(controls, bot, aim_point, std::string);
    CALL(controls, bot, team, std::optional<Id>);
    CALL(controls, bot, field_of_view_deg, std::optional<double>);
    CALL(controls, bot, stance, std::optional<std::string>);
    CALL(controls, bot, preferred_range, std::optional<double>);
    CALL(controls, bot, map, std::optional<std::string>);
    CALL(controls, bot, movement, std::optional<std::string>);
    CALL(controls, bot, kill_share, std::optional<double>);
    CALL(controls, bot, urgency, std::optional<double>);
    if (auto* value = find(bot, "weapon")) controls.weapon(read_weapon(*value));
    if (auto* value = find(bot, "weapons")) {
        std::vector<WeaponOptions> carried;
        for (const auto& each : value->is_nil() ? Objects() : value->as<Objects>()) {
            carried.push_back(*read_weapon(each));
        }
        value->is_nil() ? controls.set("weapons", std::nullopt) : controls.weapons(carried);
    }
    for (auto [button, value] : wire::get_or(bot, "thresholds", std::map<std::string, double>())) {
        controls.threshold(button, value);
    }
    return controls;
}

BotState read_state(const object& o) {
    BotState s;
    READ(s, o, id), READ(s, o, yaw), READ(s, o, pitch), READ(s, o, eye), READ(s, o, target_id), READ(s, o, target);
    READ(s, o, visible), READ(s, o, velocity), READ(s, o, target_velocity), READ(s, o, target_height);
    READ(s, o, recoil_yaw), READ(s, o, recoil_pitch), READ(s, o, move_forward), READ(s, o, move_right);
    READ(s, o, fired), READ(s, o, projectile), READ(s, o, fire), READ(s, o, aim_down_sights), READ(s, o, crouch);
    READ(s, o, jump), READ(s, o, sprint), READ(s, o, hit), READ(s, o, kill), READ(s, o, died);
    READ(s, o, health), READ(s, o, feet), READ(s, o, walls), READ(s, o, sees), READ(s, o, hears), READ(s, o, hurt_by);
    READ(s, o, buttons);
    return s;
}

ActorStates read_actors(const object& event) {
    if (!find(event, "actors")) return std::nullopt;
    std::vector<ActorState> actors;
    for (const auto& o : get<Objects>(event, "actors")) {
        auto& a = actors.emplace_back();
        READ(a, o, id), READ(a, o, position), READ(a, o, team), READ(a, o, velocity), READ(a, o, height);
    }
    return actors;
}

template <class T>
void say(const char* key, const T& value) {
    std::cout << wire::Map().set(key, value).bytes();
}

void navigate(Match& match, Id id, const object& order) {
    NavigationOptions options;
    READ(options, order, map), READ(options, order, team), READ(options, order, enemy_spawns);
    READ(options, order, speed);
    if (!find(order, "goal")) return match.navigate(id, std::nullopt, options);
    const auto goal = get<object>(order, "goal");
    if (goal.is_nil()) return match.stop_navigating(id);
    match.navigate(id, goal.type == msgpack::type::STR ? Goal(goal.as<std::string>()) : goal.as<Vector>(), options);
}

void change_map(Match& match, const object& change) {
    const auto id = get<Id>(change, "id");
    LinkOptions options;
    READ(options, change, both_ways), READ(options, change, map);
    if (auto* region = find(change, "region")) return match.block(id, region->as<std::string>(), options.map);
    if (auto* box = find(change, "box")) {
        const auto corners = box->as<std::array<Vector, 2>>();
        return match.block_box(id, corners[0], corners[1], options.map);
    }
    match.link(id, get<std::string>(change, "kind"), get<Vector>(change, "start"), get<Vector>(change, "end"), options);
}

void place_item(Match& match, const object& item) {
    ItemOptions options;
    READ(options, item, weapon), READ(options, item, worth), READ(options, item, map);
    match.place_item(get<Id>(item, "id"), get<std::string>(item, "kind"), get<Vector>(item, "position"), options);
}

void say_route(Id id, const Route& r) {
    std::vector<wire::Map> actions;
    for (const auto& a : r.actions) {
        actions.push_back(
            wire::Map().set("kind", a.kind).set("point", a.point).set("start", a.start).set("end", a.end));
    }
    auto route = wire::Map().set("id", id).set("points", r.points).set("watch", r.watch).set("arrived", r.arrived);
    say("routes", route.set("actions", actions).set("stuck", r.stuck));
}

std::vector<Action> play(Match& match, const object& event) {
    const auto verb = get<std::string>(event, "do");
    if (verb == "open") match.opened();
    if (verb == "close") say("retry_within_s", match.closed());
    if (verb == "finish") match.finish();
    if (verb == "despawn") match.despawn(get<Id>(event, "id"));
    if (verb == "block" || verb == "link") change_map(match, get<object>(event, "change"));
    if (verb == "place_item") place_item(match, get<object>(event, "change"));
    if (verb == "free") match.free_change(get<Id>(event, "id"));
    if (verb == "receive") {
        msgpack::sbuffer frame;
        msgpack::pack(frame, get<object>(event, "message"));
        match.receive({frame.data(), frame.size()});
    }
    if (auto* bot = find(event, "bot")) {
        const auto id = get<Id>(*bot, "id");
        if (verb == "configure") {
            match.configure(id, read_controls(*bot));
        } else if (verb == "navigate" || verb == "roam") {
            navigate(match, id, *bot);
        } else if (auto* player = find(*bot, "player")) {
            match.spawn_player(id, player->as<std::string>(), read_controls(*bot));
        } else {
            match.spawn(id, read_controls(*bot), wire::get_or(*bot, "seed", std::optional<Id>()));
        }
    }
    if (verb != "step") return {};
    std::vector<BotState> states;
    for (const auto& state : get<Objects>(event, "states")) states.push_back(read_state(state));
    for (const auto& state : states) {
        if (const auto route = match.route(state.id)) say_route(state.id, *route);
    }
    const auto time = wire::get_or(event, "time", std::optional<double>());
    return match.step(get<Tick>(event, "tick"), states, time, read_actors(event));
}

std::vector<std::string> holds(const Action& action) {
    std::vector<std::string> held;
    for (auto name : {"fire", "aim_down_sights", "crouch", "jump", "sprint", "reload",
                      "dash", "melee", "served", "yaw"}) {
        if (action.holds(name)) held.push_back(name);
    }
    return held;
}

void play_case(const object& golden) {
    const auto given = get<object>(golden, "options");
    Options options;
    READ(options, given, engine), READ(options, given, tick_rate), READ(options, given, units_per_metre);
    READ(options, given, model), READ(options, given, token), READ(options, given, plan_ticks);
    READ(options, given, max_unanswered_ticks);

    Match match(options, [](std::string frame) { say("sends", std::vector<char>(frame.begin(), frame.end())); });
    for (const auto& event : get<Objects>(golden, "events")) {
        for (const auto& a : play(match, event)) {
            wire::Map action;
            action.set("served", a.served).set("yaw", a.yaw).set("pitch", a.pitch).set("late_ticks", a.late_ticks);
            action.set("move_forward", a.move_forward).set("move_right", a.move_right).set("fire", a.fire);
            action.set("aim_down_sights", a.aim_down_sights).set("crouch", a.crouch).set("jump", a.jump);
            action.set("weapon", a.weapon).set("holds", holds(a));
            action.set("buttons", std::vector<std::string>(a.buttons.begin(), a.buttons.end()));
            static_assert(std::is_trivially_copyable_v<sparring::Action>);
            say("actions", action.set("sprint", a.sprint).set("target_id", a.target_id).set("skill", a.skill));
        }
        for (const auto& f : match.take_faults()) {
            auto fault = wire::Map().set("code", f.code).set("message", f.message);
            say("faults", fault.set("id", f.id).set("change_id", f.change_id));
        }
        for (const auto& map : match.maps()) say("maps", wire::Map().set("name", map.name).set("regions", map.regions));
        say("unrecorded_ticks", match.unrecorded_ticks());
        const char* names[] = {"connecting", "ready", "refused"};
        say("status", std::string(names[static_cast<int>(match.status())]));
    }
}

int main() {
    const auto cases = wire::decode(std::string(std::istreambuf_iterator<char>(std::cin), {}));
    for (const auto& golden : cases->as<Objects>()) play_case(golden);
}

// A match's navigation, and the batch of its questions to the walker.
#include "binding.hpp"
#include "controls.hpp"
#include "navigation.hpp"

namespace sparring {
namespace {

constexpr std::size_t kMostWeaponKinds = 512;

using Point = Cells<Vector>;
using SharedRegion = std::shared_ptr<const Region>;

void order_bot(Navigation& navigation, Id id, const std::string& site, std::int32_t team, const std::string& goal_name,
               const SharedRegion& region, const std::optional<Point>& point,
               const std::vector<SharedRegion>& enemy_spawns, std::uint64_t seed, std::int64_t style, double top_m_s,
               double full_m_s) {
    const Ground& ground = *navigation.sites.at(site).ground;
    require(top_m_s > 0 && full_m_s > 0 && (!region || region->areas.size() == ground.areas.size()),
            "an order has speeds, and a region of its own map");
    Order order{{goal_name, region, {}}, {}, seed, style, top_m_s, full_m_s, !region && !point};
    if (point) {
        const auto footing = locate(ground, bit_cast<Vector>(*point));
        if (footing && length(footing->point - bit_cast<Vector>(*point)) <= kOffFloorM) {
            order.goal.point = footing;
        }
    }
    for (const SharedRegion& spawn : enemy_spawns) {
        require(spawn && spawn->areas.size() == ground.areas.size(), "enemies start in a region of the order's map");
        order.enemy_spawns.insert(order.enemy_spawns.end(), spawn->patches.begin(), spawn->patches.end());
    }
    give_order(navigation, id, site, team, std::move(order));
}

void free_part(Navigation& navigation, Id id) {
    for (auto& [name, site] : navigation.sites) {
        site.changes.version += site.changes.blocks.erase(id) + site.changes.links.erase(id);
        site.items.erase(id);
    }
}

void block(Navigation& navigation, Id id, const std::string& site, const SharedRegion& region,
           const std::optional<std::array<Point, 2>>& box) {
    Site& on = navigation.sites.at(site);
    require(!region || region->areas.size() == on.ground->areas.size(), "a block's region is of its own map");
    Block made;
    if (box) {
        made.box = bit_cast<Box>(*box);
    }
    for (Index area = 0; region && area < region->areas.size(); ++area) {
        if (region->areas[area]) {
            made.areas.push_back(area);
        }
    }
    free_part(navigation, id);
    on.changes.blocks[id] = std::move(made);
    ++on.changes.version;
}

bool link(Navigation& navigation, Id id, const std::string& site, std::uint8_t kind, Point start, Point end,
          bool both_ways) {
    Site& on = navigation.sites.at(site);
    require(kind < static_cast<std::uint8_t>(Action::kDuck), "a link is of no known kind");
    const auto made = make_link(*on.ground, static_cast<Action>(kind), bit_cast<Vector>(start), bit_cast<Vector>(end));
    if (!made) {
        return false;
    }
    free_part(navigation, id);
    std::vector<Link>& links = on.changes.links[id] = {*made};
    if (both_ways) {
        links.push_back({made->kind, made->end, made->start, made->onto, made->from});
    }
    ++on.changes.version;
    return true;
}

// One that is out of a walker's reach is left out, as is all that an id had before.
void place_item(Navigation& navigation, Id id, const std::string& site, std::uint8_t kind, Point position, int weapon,
                double worth) {
    Site& on = navigation.sites.at(site);
    require(kind <= static_cast<std::uint8_t>(ItemKind::kBonus), "an item is of no known kind");
    free_part(navigation, id);
    if (const auto item =
            make_item(*on.ground, static_cast<ItemKind>(kind), bit_cast<Vector>(position), weapon, worth)) {
        on.items[id] = *item;
        if (item->kind == ItemKind::kWeapon && on.weapon_worths.size() < kMostWeaponKinds) {
            on.weapon_worths[weapon] = worth;
        }
    }
}

void take_controls(Navigation& navigation, Id id, double urgency, const Controls* controls) {
    Manner manner;
    manner.urgency = std::clamp(urgency, 0.0, 1.0);
    if (controls != nullptr) {
        manner.pushes = controls->tactics.stance == Stance::kPush;
        manner.uses_keys = controls->tactics.movement == Movement::kKeys;
        manner.has_stance = controls->tactics.stance.has_value();
        manner.weapons = controls->weapons;
    }
    set_manner(navigation, id, manner);
}

// What a bot is to do, as a row of a table.
struct Drive {
    Inputs inputs;
    Angles view;
    double arrived;
    double failed;
};

// A tick with no aim model: each view goes straight where the walker looks.
nb::object drive(Navigation& navigation, const Table<StateRow>& states, double time_s, double tick_s) {
    require(std::isfinite(time_s) && tick_s >= kShortestTickS && tick_s <= kLongestTickS, "a timing is out of range");
    Tick tick;
    tick.timing.time_s = time_s;
    tick.timing.tick_s = tick_s;
    for (const StateRow& row : rows_of<StateRow>(states)) {
        tick.rows.push_back({id_in_cell(row.id), 0, state_in(row), {}});
    }
    begin_tick(navigation, tick);
    Actions actions;
    for (const Row& row : tick.rows) {
        const Angles guided{row.guide ? wrap(row.guide->yaw_deg) : 0,
                            bearing_of(row.state.target - row.state.eye).pitch};
        actions.views.push_back(row.guide ? guided : row.state.view);
    }
    actions.inputs.resize(tick.rows.size());
    actions.notes.resize(tick.rows.size());
    end_tick(navigation, tick, actions);
    std::vector<Drive> drives;
    for (std::size_t row = 0; row < tick.rows.size(); ++row) {
        const Navigator& bot = navigation.bots.at(tick.rows[row].id);
        const bool failed = bot.failure != Failure::kNone || bot.progress.stuck;
        drives.push_back({actions.inputs[row], actions.views[row], bot.trip.arrived ? 1.0 : 0.0, failed ? 1.0 : 0.0});
    }
    return table_of(drives);
}

nb::dict questions_in(const WalkBatch& batch) {
    const std::size_t count = batch.answers.size();
    nb::dict inputs;
    inputs["features"] = copy_out<float>(batch.features.data(), {count, kWalkFeatures});
    inputs["style"] = copy_out<std::int64_t>(batch.styles.data(), {count});
    inputs["last"] = copy_out<std::int64_t>(batch.last.data(), {count, 3});
    inputs["dice"] = copy_out<float>(batch.dice.data(), {count, 3});
    return inputs;
}

void answer_all(WalkBatch& batch, const Given<std::int64_t, -1, 3>& bins) {
    std::vector<Bins> rows(bins.shape(0));
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::copy_n(&bins(row, 0), 3, rows[row].begin());
    }
    answer(batch, rows);
}

void add_site(Navigation& navigation, const std::string& name, std::shared_ptr<const Ground> ground,
              std::shared_ptr<const Habits> habits) {
    require(ground && (!habits || habits->costs.size() == ground->patches.size()), "a map's habits are of its patches");
    navigation.sites.try_emplace(name, Site{name, std::move(ground), std::move(habits), {}, {}, {}});
}

nb::bytes finish(Navigation& navigation, const Tick& tick, Actions& actions, const nb::bytes& fields) {
    thread_local std::string buffer;
    buffer = text_of(fields);
    require(!buffer.empty() && static_cast<unsigned char>(buffer[0]) - 0x80U < 15,
            "a reply's further fields are a small map");
    end_tick(navigation, tick, actions);
    add_routes(navigation, buffer);
    return nb::bytes(buffer.data(), buffer.size());
}

}  // namespace

void bind_navigation(const nb::module_& core) {
    nb::class_<WalkBatch>(core, "WalkBatch")
        .def(nb::init<>())
        .def("__len__", [](const WalkBatch& batch) { return batch.answers.size(); })
        .def("questions", &questions_in)
        .def("answer", &answer_all);

    nb::class_<Navigation>(core, "Navigation")
        .def(
            "__init__",
            [](Navigation* self, const Convention& convention, WalkBatch& batch) {
                new (self) Navigation{convention, &batch, {}, {}, {}, {}, 0, {}};
            },
            nb::keep_alive<1, 3>())
        .def("add_site", &add_site, "name"_a, "ground"_a, "habits"_a.none())
        .def("order", &order_bot, "id"_a, "site"_a, "team"_a, "goal_name"_a, "region"_a.none(), "point"_a.none(),
             "enemy_spawns"_a, "seed"_a, "style"_a, "top_m_s"_a, "full_m_s"_a)
        .def("set_manner", &take_controls, "id"_a, "urgency"_a, "controls"_a = nb::none())
        .def("forget", &forget)
        .def("block", &block, "id"_a, "site"_a, "region"_a.none(), "box"_a.none())
        .def("link", &link)
        .def("place_item", &place_item)
        .def("free", &free_part)
        .def("is_waiting", nb::overload_cast<const Navigation&>(&is_waiting))
        .def("begin_tick", nb::overload_cast<Navigation&, Tick&>(&begin_tick))
        .def("end_tick", &finish)
        .def("drive", &drive)
        .def_ro("going_s", &Navigation::going_s)
        .def_ro("ruled_s", &Navigation::ruled_s);
}

}  // namespace sparring

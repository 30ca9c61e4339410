// A map, from the tables of sparring/navigation/maps/ground.py.
#include "binding.hpp"
#include "goal.hpp"

namespace sparring {
namespace {

// Each table's first column is the index of an area, a patch or a cell.
struct SideRow {
    double area;
    Side side;
};
struct WallRow {
    double area;
    Wall wall;
};
struct JoinRow {
    double patch;
    double onto;
    Vector door;
};
struct SurfaceRow {
    Vector centre;
    std::array<double, 4> terms;
    double gap;
    double crouch;
};
struct CellRow {
    double area;
    double patch;
    Vector point;
    double clearance_m;
};
struct LinkRow {
    double kind;
    Vector start;
    Vector end;
};
using Pairs = Given<std::int64_t, -1, 2>;

template <class Number, class Item>
Index index_into(const std::vector<Item>& items, Number index) {
    require(index >= 0 && index < static_cast<Number>(items.size()), "a map's table names a part that it lacks");
    return static_cast<Index>(index);
}

void read_areas(Ground& ground, const nb::dict& tables) {
    std::vector<Area>& areas = ground.areas;
    for (const SurfaceRow& row : rows_of<SurfaceRow>(nb::cast<Table<SurfaceRow>>(tables["surfaces"]))) {
        areas.push_back({row.centre, row.terms, {}, {}, {}, {}, {}, {}, row.gap > 0, row.crouch > 0});
    }
    for (const SideRow& row : rows_of<SideRow>(nb::cast<Table<SideRow>>(tables["sides"]))) {
        areas[index_into(areas, row.area)].sides.push_back(row.side);
    }
    for (const WallRow& row : rows_of<WallRow>(nb::cast<Table<WallRow>>(tables["walls"]))) {
        areas[index_into(areas, row.area)].walls.push_back(row.wall);
    }
    const auto each_pair = [&](const char* name, auto take) {
        const auto pairs = nb::cast<Pairs>(tables[name]);
        for (std::size_t row = 0; row < pairs.shape(0); ++row) {
            take(areas[index_into(areas, pairs(row, 0))], pairs(row, 1));
        }
    };
    each_pair("neighbours", [&](Area& area, auto other) { area.neighbours.push_back(index_into(areas, other)); });
    each_pair("exits", [&](Area& area, auto other) { area.exits.push_back(index_into(areas, other)); });
    each_pair("area_patches",
              [&](Area& area, auto patch) { area.patches.push_back(index_into(ground.patches, patch)); });
    const auto squares = nb::cast<Pairs>(tables["squares"]);
    for (std::size_t row = 0; row < squares.shape(0); ++row) {
        ground.squares.emplace_back(squares(row, 0), index_into(areas, squares(row, 1)));
    }
    std::sort(ground.squares.begin(), ground.squares.end());
}

void read_patches(std::vector<Patch>& patches, const nb::dict& tables) {
    const auto points = rows_of<Vector>(nb::cast<Table<Vector>>(tables["patch_points"]));
    const auto sight = nb::cast<Given<bool, -1, -1>>(tables["sight"]);
    require(sight.shape(0) == points.size() && sight.shape(1) == points.size(), "sight is between patches");
    for (const Vector& point : points) {
        const bool* sees = sight.data() + patches.size() * points.size();
        patches.push_back({point, {}, std::vector<bool>(sees, sees + points.size()), {}, {}, {}, {}});
    }
    for (const JoinRow& row : rows_of<JoinRow>(nb::cast<Table<JoinRow>>(tables["joins"]))) {
        patches[index_into(patches, row.patch)].joins.push_back({index_into(patches, row.onto), row.door});
    }
}

void read_cells(Ground& ground, const nb::dict& tables) {
    std::vector<bool> has_cell(ground.areas.size());
    for (const auto& [area, patch, point, clearance_m] : rows_of<CellRow>(nb::cast<Table<CellRow>>(tables["cells"]))) {
        ground.cells.push_back({static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z),
                                static_cast<float>(clearance_m), index_into(ground.areas, area),
                                index_into(ground.patches, patch)});
        has_cell[ground.cells.back().area] = true;
    }
    require(std::find(has_cell.begin(), has_cell.end(), false) == has_cell.end(), "each area has a cell");
    const auto ends = nb::cast<Given<std::int32_t, -1, 2>>(tables["moves"]);
    const auto costs = nb::cast<Given<float, -1, 2>>(tables["move_costs"]);
    require(ends.shape(0) == costs.shape(0), "each move has a length and a toll");
    ground.moves.reserve(ends.shape(0));
    for (Index move = 0; move < ends.shape(0); ++move) {
        const std::size_t cells_begun = std::size_t{1} + index_into(ground.cells, ends(move, 0));
        require(cells_begun >= ground.first_move.size(), "moves are sorted by their cells");
        ground.first_move.resize(cells_begun, move);
        ground.moves.push_back({index_into(ground.cells, ends(move, 1)), costs(move, 0), costs(move, 1)});
    }
    ground.first_move.resize(ground.cells.size() + 1, static_cast<Index>(ground.moves.size()));
}

void init_ground(Ground* self, const nb::dict& tables, double margin_m, std::array<double, 3> limits_m) {
    Ground ground;
    ground.margin_m = margin_m;
    std::tie(ground.step_m, ground.jump_m, ground.drop_m) = std::tuple_cat(limits_m);
    read_patches(ground.patches, tables);
    read_areas(ground, tables);
    read_cells(ground, tables);
    std::vector<Link> links;
    for (const LinkRow& row : rows_of<LinkRow>(nb::cast<Table<LinkRow>>(tables["links"]))) {
        require(row.kind >= 0 && row.kind < static_cast<double>(Action::kDuck), "a link is of no known kind");
        links.push_back({static_cast<Action>(row.kind), row.start, row.end});
    }
    index_ground(ground, links);
    new (self) Ground(std::move(ground));
}

void init_region(Region* self, const Ground& ground, const Given<bool, -1>& areas) {
    require(areas.size() == ground.areas.size(), "a region says of each area whether it is inside");
    Region region{std::vector<bool>(areas.data(), areas.data() + areas.size()), {}};
    for (std::size_t area = 0; area < areas.size(); ++area) {
        for (const std::size_t patch : ground.areas[area].patches) {
            if (areas(area)) {
                region.patches.push_back(static_cast<Index>(patch));
            }
        }
    }
    std::sort(region.patches.begin(), region.patches.end());
    region.patches.erase(std::unique(region.patches.begin(), region.patches.end()), region.patches.end());
    new (self) Region(std::move(region));
}

}  // namespace

void bind_ground(const nb::module_& core) {
    nb::class_<Ground>(core, "Ground").def("__init__", &init_ground, "tables"_a, "margin_m"_a, "limits_m"_a);
    nb::class_<Region>(core, "Region").def("__init__", &init_region);
}

}  // namespace sparring

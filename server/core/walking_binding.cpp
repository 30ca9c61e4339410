// Navigation, and the walker's lessons.
#include "binding.hpp"
#include "recorded_walks.hpp"

namespace sparring {
namespace {

void init_habits(Habits* self, const Given<float, -1>& costs, const Given<float, -1, kSectors>& looks) {
    const auto in_range = [](float value) { return value >= 0 && value <= 100; };
    require(costs.size() == looks.shape(0) && std::all_of(costs.data(), costs.data() + costs.size(), in_range) &&
                std::all_of(looks.data(), looks.data() + looks.size(), in_range),
            "each patch has a cost and its looks, from 0 to 100");
    Habits habits{{costs.data(), costs.data() + costs.size()}, std::vector<BySector>(costs.size())};
    for (std::size_t patch = 0; patch < costs.size(); ++patch) {
        std::copy_n(&looks(patch, 0), kSectors, habits.looks[patch].begin());
    }
    new (self) Habits(std::move(habits));
}

nb::tuple lessons_of(const Ground& ground, const Habits* habits, const Given<double, -1, -1, 4>& poses,
                     const Table<Vector>& enemy_starts, const Table<RecordedTrip>& trips, double full_m_s) {
    const RecordedTeam team{poses.shape(1), rows_of<Pose>(poses), rows_of<Vector>(enemy_starts),
                            rows_of<RecordedTrip>(trips), full_m_s};
    for (const RecordedTrip& trip : team.trips) {
        require(trip.player >= 0 && trip.player < static_cast<double>(team.players) && trip.first >= 0 &&
                    trip.first < trip.last && trip.last < static_cast<double>(poses.shape(0)),
                "a trip lies within its team's poses");
    }
    std::vector<WalkFeatures> features;
    std::vector<std::array<Bins, 2>> bins;
    std::vector<std::int64_t> numbers;
    {
        const nb::gil_scoped_release others_may_run;
        for (const Lesson& lesson : observe_walks(ground, habits, team)) {
            features.push_back(lesson.outlook.features);
            bins.push_back({lesson.outlook.last, lesson.answer});
            numbers.push_back(static_cast<std::int64_t>(lesson.trip));
        }
    }
    return nb::make_tuple(copy_out<float>(features.data(), {features.size(), kWalkFeatures}),
                          copy_out<std::int64_t>(bins.data(), {bins.size(), 2, 3}),
                          copy_out<std::int64_t>(numbers.data(), {numbers.size()}));
}

}  // namespace

void bind_walking(nb::module_& core) {
    core.attr("FOOTSTEP_S") = kFootstepS;
    core.attr("SECTORS") = kSectors;
    core.attr("WALK_BINS") = kBins;
    core.attr("WALK_FEATURES") = kWalkFeatures;
    core.attr("WALK_FEATURE_LIMIT") = kWalkFeatureLimit;
    nb::class_<Habits>(core, "Habits").def("__init__", &init_habits, "costs"_a, "looks"_a);
    core.def("observe_walks", &lessons_of, "ground"_a, "habits"_a.none(), "poses"_a, "enemy_starts"_a, "trips"_a,
             "full_m_s"_a);
}

}  // namespace sparring

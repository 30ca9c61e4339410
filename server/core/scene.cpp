#include "scene.hpp"

#include <algorithm>
#include <cmath>

namespace sparring {
namespace {

constexpr std::array kWayM{1.5, 3.0, 6.0, 12.0, 24.0};
constexpr double kRoomM = 5;
constexpr double kViewM = 16;
constexpr double kCompanyM = 20;
constexpr double kLongestS = 20;

template <class... Angle>
auto directions(Angle... angles_deg) noexcept {
    return std::array{turned({1, 0, 0}, angles_deg)...};
}

const auto kRoomRays = directions(0, 12, -12, 30, -30, 55, -55, 90, -90, 135, -135, 180);
const auto kViewRays = directions(0, 15, -15, 40, -40);

double squash(double value, double knee) { return std::asinh(value / knee) / 3; }
double fading(double value, double half) { return 2 * half / (half + value); }

struct Writer {
    WalkFeatures& features;
    Vector heading;
    Vector view;
    std::size_t count = 0;

    void put(double value) {
        features.at(count++) = static_cast<float>(std::clamp(value, -kWalkFeatureLimit, kWalkFeatureLimit));
    }
    void put_from(Vector axis, Vector vector) {
        put(1.5 * dot(axis, vector));
        put(1.5 * cross(axis, vector));
    }
    // As the feet have it, and as the eyes do.
    void put_both(Vector vector) {
        put_from(heading, vector);
        put_from(view, vector);
    }
};

void put_way(Writer& out, const Scene& scene) {
    const Vector feet = scene.footing.point;
    const auto put_point = [&](Vector point, double along_m) {
        const double away_m = level_m(feet, point);
        const Vector toward = level(point - feet) / std::max(away_m, 0.5);
        out.put_both(toward);
        out.put(2 * away_m / along_m - 1);
        return toward;
    };
    for (const double along_m : kWayM) {
        const Vector point = point_ahead(scene.way, feet, along_m);
        const Vector toward = put_point(point, along_m);
        out.put(squash(cross(out.heading, toward), 0.04));
        out.put(3 * (point.z - feet.z) / along_m);
    }
    put_point(scene.way.points[scene.way.aim].footing.point, 8);
    out.put(fading(std::min(scene.way.tight_m, 8.0), 2));

    const double pace = scene.way.left_m / (scene.left_s * scene.full_m_s);
    out.put(3 * std::min(pace, 1.05) - 1.5);
    out.put(8 * (std::min(pace / scene.top_speed, 1.05) - 0.85));
    out.put(std::log(std::min(scene.left_s, kLongestS) / 4));
    out.put(fading(std::min(scene.way.left_m, 60.0), 4));
    out.put(15 * (scene.top_speed - 0.9));
}

Vector put_room(Writer& out, const Scene& scene) {
    const auto cast = [&](Vector axis, Vector ray, double reach_m) {
        const Vector way{axis.x * ray.x - axis.y * ray.y, axis.x * ray.y + axis.y * ray.x, 0};
        const Trace walked = trace(scene.ground, scene.footing, scene.footing.point + way * reach_m);
        out.put(std::log(0.2 + std::max(walked.share * reach_m - scene.ground.margin_m, 0.0)) * 0.7);
        return walked.end.point;
    };
    for (const Vector& ray : kRoomRays) {
        cast(out.heading, ray, kRoomM);
    }
    std::array<Vector, kViewRays.size()> ends{};
    for (std::size_t ray = 0; ray < ends.size(); ++ray) {
        ends[ray] = cast(out.view, kViewRays[ray], kViewM);
    }
    return ends[0];
}

void put_places_to_watch(Writer& out, const Scene& scene) {
    for (const float threat : scene.threats.sectors) {
        out.put(2 - fading(threat, 1));
    }
    out.put(scene.usual_looks != nullptr ? 1 : 0);
    const double place = (scene.gait.yaw_deg + 360) / 360 * kSectors;
    const auto first = static_cast<std::size_t>(place);
    for (std::size_t sector = 0; sector < kSectors; ++sector) {
        const auto share = [&](std::size_t more) { return (*scene.usual_looks)[(first + sector + more) % kSectors]; };
        const double between = place - std::floor(place);
        out.put(scene.usual_looks != nullptr ? 3 * std::sqrt(share(0) * (1 - between) + share(1) * between) - 0.8 : 0);
    }
}

void put_company(Writer& out, const Scene& scene) {
    for (std::size_t mate = 0; mate < scene.company.mates.size(); ++mate) {
        const auto& [feet, velocity] = scene.company.mates[mate];
        const double present = mate < scene.company.count ? 1 : 0;
        out.put(present * fading(length(feet - scene.footing.point), 3));
        out.put_both(heading_to(scene.footing.point, feet) * present);
        out.put_from(out.heading, velocity * (present / scene.full_m_s));
    }
}

void put_gait(Writer& out, const Gait& gait) {
    out.put(fading(static_cast<double>(gait.steps), 2));
    out.put_from(out.heading, out.view);
    const double aside_deg = wrap(gait.yaw_deg - gait.heading_deg);
    out.put(squash(aside_deg, 3));
    out.put(std::sin(8 * aside_deg / kDegreesPerRadian));  // keys move a body in eight directions
    out.put(std::cos(8 * aside_deg / kDegreesPerRadian));
    for (std::size_t step = 0; step < gait.last.size(); ++step) {
        out.put(squash(gait.last[step].turn_deg, 1));
        out.put(squash(gait.last[step].swerve_deg, 1));
        out.put(step == 0 ? 3 * gait.last[0].speed - 1.5
                          : squash(gait.last[step - 1].speed - gait.last[step].speed, 0.01));
    }
    for (std::size_t memory = 0; memory < gait.speeds.size(); ++memory) {
        out.put(3 * gait.speeds[memory] - 1.5);
        out.put(squash(gait.turning_deg[memory], 0.5));
        out.put_from(out.heading, gait.velocities[memory]);
        out.put_from(out.view, gait.looks[memory]);
    }
    out.put(3 * gait.fastest - 1.5);
    for (const double lasted_s : {gait.standing_s, gait.staring_s, gait.even_s}) {
        out.put(fading(lasted_s, 0.5) - 1);
    }
}

}  // namespace

void meet(Company& company, Vector own_feet, const Mate& mate) {
    const auto away_m = [&](const Mate& each) { return length(each.feet - own_feet); };
    auto& [first, second] = company.mates;
    if (away_m(mate) > (company.count == 2 ? away_m(second) : kCompanyM)) {
        return;
    }
    second = mate;
    if (company.count == 0 || away_m(second) < away_m(first)) {
        std::swap(first, second);
    }
    company.count = std::min(company.count + 1, company.mates.size());
}

Outlook look(const Scene& scene) {
    const Gait& gait = scene.gait;
    Outlook outlook;
    Writer out{outlook.features, turned({1, 0, 0}, gait.heading_deg), turned({1, 0, 0}, gait.yaw_deg)};
    put_way(out, scene);
    outlook.floor_in_view = put_room(out, scene);
    put_places_to_watch(out, scene);
    put_company(out, scene);
    put_gait(out, gait);
    if (gait.steps > 0) {
        outlook.last = bins_of(gait.last[0]);
    }
    return outlook;
}

}  // namespace sparring

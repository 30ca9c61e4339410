#include "world.hpp"

#include <algorithm>

namespace sparring {

std::optional<std::size_t> place_of(const Actors& actors, Id id) {
    const auto found = std::lower_bound(actors.begin(), actors.end(), id,
                                        [](const Actor& actor, Id wanted) { return actor.id < wanted; });
    if (found == actors.end() || found->id != id) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(found - actors.begin());
}

ActorSet carry_over(const ActorSet& set, const Actors& then, const Actors& now) {
    ActorSet carried;
    for (std::size_t place = 0; place < then.size(); ++place) {
        if (const auto later = set[place] ? place_of(now, then[place].id) : std::nullopt) {
            carried.set(*later);
        }
    }
    return carried;
}

}  // namespace sparring

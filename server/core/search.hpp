// The search for a way. One over the patches, back from the goal, guides one over the cells, which can be left and
// taken up again, so that no tick waits for it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "changes.hpp"
#include "goal.hpp"

namespace sparring {

// A cell on a way, and the link by which it is reached, if any.
struct Hop {
    Index cell = 0;
    std::optional<Link> link;
};

struct Query {
    Index start = 0;
    std::optional<Index> end;  // or else any cell of the region
    std::shared_ptr<const Region> region;
    std::vector<float> costs;  // of a metre on each patch
    std::vector<Bump> bumps;
};

struct Habits;

// Each patch's cost for a bot with this seed: smooth ripples, that make it prefer other lanes and routes than the next.
// `roaming`, from 0 to 1, scales them. With habits, it also prefers where people go.
std::vector<float> patch_costs(const Ground& ground, const Habits* habits, std::uint64_t seed, double roaming);

// The way from a patch is toward `aim`, and costs `beyond` from there.
struct Signpost {
    float cost = 0;
    float x = 0;
    float y = 0;
    float beyond = 0;
};

struct Visit {
    float cost = 0;
    Index from = 0;
    std::uint32_t stamp = 0;  // the search that reached it; one more once it is settled
};

using Queue = std::vector<std::pair<float, Index>>;

// It is as large as the map, and is used again and again.
struct Search {
    Query query;
    std::vector<Signpost> signposts;
    std::vector<Visit> visits;
    Queue open;
    std::uint32_t stamp = 0;
    std::vector<Hop> found;  // empty if there is no way
};

// Both take their work from `budget`, which counts cells and patches. `go_on` returns whether the search is over.
void begin(Search& search, const Ground& ground, const Changes& changes, Query query, int& budget);
bool go_on(Search& search, const Ground& ground, const Changes& changes, int& budget);

// The way to the cell of least `cost`, given its distance, among those that a short, level walk over `open` ones
// reaches.
std::vector<Hop> search_nearby(const Ground& ground, const Changes& changes, Index start, int most_cells,
                               const std::function<bool(const Cell&)>& open,
                               const std::function<double(const Cell&, double)>& cost);

}  // namespace sparring

// A game's own ids. A double cannot hold all of them, so nothing that decides by one puts it in a double.
#pragma once

#include <cstdint>

namespace sparring {

using Id = std::int64_t;

constexpr Id kNobody = -1;

// What a bot aims at: somebody, a place that the server has it watch, or nothing.
struct TargetId {
    Id actor = kNobody;
    int place = 0;  // from 1, since the game may use every id
};

constexpr bool operator==(TargetId a, TargetId b) { return a.actor == b.actor && a.place == b.place; }
constexpr bool operator!=(TargetId a, TargetId b) { return !(a == b); }

constexpr TargetId kNoTarget{};
constexpr TargetId kPlaceOnRoute{kNobody, 1};
constexpr TargetId glanced_place(std::uint64_t glances) { return {kNobody, 2 + static_cast<int>(glances % 2)}; }

constexpr bool is_somebody(TargetId target) { return target.actor != kNobody; }

}  // namespace sparring

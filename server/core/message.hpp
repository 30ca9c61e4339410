// From a client's `tick` or `replay` message, in msgpack, to a Tick. Nothing about the bytes is taken on trust.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "convention.hpp"
#include "tick.hpp"

namespace sparring {

// More than any message has a use for.
constexpr std::size_t kMaxKeys = 64;

struct UnknownKey : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Whether the message is a map with one of those two types, and not too many keys.
bool is_tick(std::string_view message);

// A bot with a bad value goes into the tick's faults, and the others' states become canonical. Any other fault throws
// BadMessage or UnknownKey.
void read_tick(Tick& tick, std::string_view message, const Convention& convention, std::size_t max_bots);

}  // namespace sparring

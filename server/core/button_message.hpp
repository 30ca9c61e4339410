// A game's own buttons in the protocol: what they may be called, and a tick's `buttons` column.
#pragma once

#include <optional>
#include <string_view>

#include "tick.hpp"

namespace sparring {

// Why a game's own button cannot have this name, if it cannot.
std::optional<std::string_view> fault_of_button_name(std::string_view name);

// For a tick whose rows are still the message's. `column` is empty if it was not sent. Any fault throws BadMessage.
void read_own_buttons(Tick& tick, std::string_view column);

}  // namespace sparring

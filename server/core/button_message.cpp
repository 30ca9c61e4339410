#include "button_message.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "columns.hpp"
#include "msgpack.hpp"
#include "values.hpp"

namespace sparring {
namespace {

using msgpack::Item;
using msgpack::take;
using msgpack::Type;

constexpr std::size_t kLongestName = 32;

// A button is a column of the reply, so it cannot be named as another key is.
constexpr std::array<std::string_view, 17> kOtherKeys{
    "type",     "tick",       "time",   "applied_tick", "actors",  "sees",      "hears",  "walls", "buttons",
    "plan_yaw", "plan_pitch", "weapon", "skill",        "skipped", "server_ms", "errors", "routes"};

bool is_letter(char character) { return character >= 'a' && character <= 'z'; }

bool is_in_name(char character) {
    return is_letter(character) || (character >= '0' && character <= '9') || character == '_';
}

std::size_t number_of(std::vector<std::string>& names, const Item& entry) {
    const std::string_view name = text_of(entry);
    if (const auto found = std::find(names.begin(), names.end(), name); found != names.end()) {
        return static_cast<std::size_t>(found - names.begin());
    }
    if (const auto fault = fault_of_button_name(name)) {
        refuse("buttons", describe(entry) + " cannot be one of a game's own: " + std::string(*fault));
    }
    if (names.size() == kMaxOwnButtons) {
        refuse("buttons", "a game has at most " + std::to_string(kMaxOwnButtons) + " of its own");
    }
    names.emplace_back(name);
    return names.size() - 1;
}

}  // namespace

std::optional<std::string_view> fault_of_button_name(std::string_view name) {
    if (name.empty() || name.size() > kLongestName || !is_letter(name[0]) ||
        !std::all_of(name.begin(), name.end(), is_in_name)) {
        return "a button's name is up to 32 of a-z, 0-9 and _, and begins with a letter";
    }
    const auto has_name = [&](const Column& column) { return column.name == name; };
    if (std::any_of(kColumns.begin(), kColumns.end(), has_name) ||
        std::find(kOtherKeys.begin(), kOtherKeys.end(), name) != kOtherKeys.end()) {
        return "the protocol has a key of that name already";
    }
    return std::nullopt;
}

void read_own_buttons(Tick& tick, std::string_view column) {
    tick.button_names.clear();
    if (column.empty()) {
        return;
    }
    const Item rows = take(column);
    if (rows.type != Type::kList || rows.size != tick.rows.size()) {
        refuse("buttons", "it must be a list, with a list of the names of held buttons for each entry of id");
    }
    for (Row& row : tick.rows) {
        const Item held = take(column);
        if (held.type != Type::kList || held.size > kMaxOwnButtons) {
            refuse("buttons", "each entry must be a list of up to " + std::to_string(kMaxOwnButtons) + " names");
        }
        for (std::uint64_t entry = 0; entry < held.size; ++entry) {
            row.own_buttons.set(number_of(tick.button_names, take(column)));
        }
    }
}

}  // namespace sparring

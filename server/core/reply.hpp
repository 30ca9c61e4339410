// The columns of an `actions` reply, written straight into msgpack: as Python lists they took longer than the tick.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "convention.hpp"
#include "state.hpp"

namespace sparring {

// A row for each bot.
struct Actions {
    int plan_ticks = 0;
    std::vector<std::int32_t> ids;
    std::vector<Angles> views;  // canonical; 1 + plan_ticks to a row
    std::vector<Inputs> inputs;
};

void reserve(Actions& actions, std::size_t bots);
void clear(Actions& actions, int plan_ticks);

// How one match is answered.
struct ReplyFormat {
    Convention convention;
    std::vector<std::pair<std::string, std::size_t>> buttons;  // the model's, by name and number
};

// `fields` is a msgpack map of at most 15 entries. The result is that map with the columns added, as lists or `packed`
// as bins. It lies in `buffer`, which is kept for its room.
std::string_view pack_reply(std::string& buffer, std::string_view fields, const Actions& actions,
                            const ReplyFormat& format, bool packed);

}  // namespace sparring

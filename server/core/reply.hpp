// From bots' actions to an `actions` reply, in msgpack.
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

// What only some replies tell, and what navigation needs.
struct Notes {
    Id target_id = kNobody;
    double skill = 0;
    bool engaged = false;
    int weapon = -1;
};

// A row for each bot.
struct Actions {
    int plan_ticks = 0;
    std::vector<Id> ids;
    std::vector<Angles> views;  // canonical; 1 + plan_ticks to a row
    std::vector<Inputs> inputs;
    std::vector<OwnButtons> own_buttons;
    std::vector<Notes> notes;  // a match's ticks have them
    bool has_targets = false;
    bool has_skills = false;
    bool has_weapons = false;
};

void reserve(Actions& actions, std::size_t bots);
void clear(Actions& actions, int plan_ticks);

// How one match is answered.
struct ReplyFormat {
    Convention convention;
    std::vector<std::pair<std::string, std::size_t>> buttons;  // the model's, by name and number
};

struct ReplyHeader {
    std::int64_t tick = 0;
    std::int64_t skipped = 0;
    double server_ms = 0;
    std::string_view more;  // a msgpack map of any further fields
    bool packed = false;    // whether the columns are bins in place of lists
};

// The reply lies in `buffer`, which is kept for its room.
std::string_view pack_reply(std::string& buffer, const ReplyFormat& format, const ReplyHeader& header,
                            const Actions& actions);

}  // namespace sparring

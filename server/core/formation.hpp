// How teammates go together: the gap to leave, and who gives way where two cannot pass.
#pragma once

#include "navigator.hpp"

namespace sparring {

constexpr double kGroupM = 20;  // bots with one goal go together if they are this near

// What its group asks of a bot.
struct Traffic {
    double most_m_s = 0;
    const Navigator* leader = nullptr;
    bool waits = false;       // for the one ahead to move on
    bool lags = false;        // it should hurry
    bool must_close = false;  // the one ahead is committed, and would be alone
};

Traffic traffic_for(const Navigator& bot);

// How far inside teammates' elbow room a velocity would take it, in the next moment and within that reach.
double crowding_m(const Navigator& bot, Vector velocity, double reach_m = 1e3);

// The teammate that stands just ahead on its way, if any.
Navigator* mate_in_the_way(const Navigator& bot);

// Have one of the two go where the other can pass. Returns false if neither has anywhere to go.
bool make_room(Navigator& bot, Navigator& mate);

// End its yielding once nobody is still to pass.
void mind_yielding(Navigator& bot);

}  // namespace sparring

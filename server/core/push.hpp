// Small turns that the game adds to the view, such as recoil. The recordings have none, so a rule pulls against them as
// a practised hand does, and the model is left with the larger ones and with whatever error remains.
#pragma once

#include "features.hpp"

namespace sparring {

struct Push {
    Angles since_frame;
    Angles owed;   // not yet pulled back
    Angles usual;  // its running mean
    Angles pull;   // in the coming frame
};

// Take in the frame's pushes, and keep from the sight what the pull will mend by itself.
void feel_push(Push& push, Sight& sight, bool fighting, double skill, double elapsed_s);

}  // namespace sparring

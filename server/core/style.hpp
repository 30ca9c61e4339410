// Who a bot plays like. Python works one out from a bot's `identity`.
#pragma once

#include <array>
#include <cstddef>

#include "state.hpp"

namespace sparring {

constexpr std::size_t kStyleWidth = 12;
using StyleVector = std::array<float, kStyleWidth>;

struct Style {
    std::size_t token = 0;                       // which of the model's identity tokens leads its window
    StyleVector vector{};                        // its place in a stroke model's style space
    std::array<double, kButtons> button_bias{};  // added to the logits
    double skill = 0;                            // of a bot that was given none
    double turn_gain = 1;                        // from its player's pace, in a model that draws whole frames
    Angles count_deg;                            // one count of its mouse
    Angles looseness{1, 1};                      // scales the error that it intends
    double lift = 0;                             // the aim point of a bot that was given none
    std::size_t presser = 0;                     // the identity whose habits press its buttons
};

}  // namespace sparring

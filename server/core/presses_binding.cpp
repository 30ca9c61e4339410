// A game's own buttons, and the habits by which buttons are pressed.
#include "binding.hpp"
#include "button_message.hpp"
#include "presses.hpp"

namespace sparring {
namespace {

// What bore on one button between two recorded rows.
struct Interval {
    double age_place;
    Cues cues;
};

nb::object observe_presses(const Table<StateRow>& states, const Given<double, -1>& time_s,
                           const Given<bool, -1>& held) {
    const std::size_t rows = states.shape(0);
    require(rows > 0 && time_s.size() == rows && held.size() == rows, "each row needs a time and a button");
    std::vector<Interval> intervals(rows - 1);
    Situation situation;
    Finger finger{held(0)};
    for (std::size_t row = 0; row < intervals.size(); ++row) {
        const double elapsed_s = time_s(row + 1) - time_s(row);
        notice(situation, state_in(row_of<StateRow>(states, row)), elapsed_s);
        intervals[row] = {age_place(finger, elapsed_s), cues_of(finger, situation)};
        move_finger(finger, situation, elapsed_s, held(row + 1));
    }
    return table_of(intervals);
}

}  // namespace

void bind_presses(nb::module_& core) {
    core.attr("MAX_OWN_BUTTONS") = kMaxOwnButtons;
    core.attr("PRESS_CUES") = nb::tuple(nb::cast(kCueNames));
    core.attr("PRESS_AGES") = kAgeTerms;
    core.def("fault_of_button_name", &fault_of_button_name);
    core.def("observe_presses", &observe_presses);
    nb::class_<Rate>(core, "Rate").def(nb::init<decltype(Rate::by_age), Cues>(), "by_age"_a, "by_cue"_a);
    nb::class_<ButtonHabit>(core, "ButtonHabit")
        .def(nb::init<std::size_t, Rate, Rate>(), "button"_a, "press"_a, "release"_a);
}

}  // namespace sparring

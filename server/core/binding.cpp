// The module `sparring._core`. Only the binding files know Python. sparring/_core.pyi lists what they offer.
#include "binding.hpp"

#include <algorithm>
#include <cmath>

#include "clock.hpp"
#include "columns.hpp"
#include "message.hpp"
#include "pool.hpp"
#include "roster.hpp"

namespace sparring {
namespace {

// The protocol

nb::list describe_columns() {
    constexpr std::array kKinds{"integer", "number", "vector", "boolean", "integer"};
    nb::list columns;
    std::size_t start = 0;
    for (const Column& column : kColumns) {
        columns.append(nb::make_tuple(column.name, start, kKinds.at(static_cast<std::size_t>(column.kind)),
                                      column.need == Need::kRequired, column.low, column.high));
        start += width(column);
    }
    return columns;
}

nb::list describe_faults(const Tick& tick) {
    nb::list faults;
    for (const Fault& fault : tick.faults) {
        faults.append(
            nb::make_tuple(fault.id, fault.column != nullptr ? nb::cast(fault.column->name) : nb::none(), fault.value));
    }
    return faults;
}

nb::list describe_unlisted(const Tick& tick) {
    nb::list unlisted;
    for (const Row& row : tick.rows) {
        if (row.senses.unlisted_id != kNobody) {
            unlisted.append(nb::make_tuple(row.id, row.senses.unlisted_id));
        }
    }
    return unlisted;
}

nb::list ids_in(const ActorSet& set, const Actors& actors) {
    nb::list ids;
    for (std::size_t place = 0; place < actors.size(); ++place) {
        if (set[place]) {
            ids.append(actors[place].id);
        }
    }
    return ids;
}

nb::tuple senses_of_person(const Tick& tick, std::size_t row) {
    const Senses& senses = tick.people.at(row).senses;
    return nb::make_tuple(ids_in(senses.sees, tick.actors), ids_in(senses.hears, tick.actors), senses.walls);
}

std::vector<std::string> buttons_of_person(const Tick& tick, std::size_t row) {
    std::vector<std::string> held;
    for (std::size_t number = 0; number < tick.button_names.size(); ++number) {
        if (tick.people.at(row).own_buttons[number]) {
            held.push_back(tick.button_names[number]);
        }
    }
    return held;
}

nb::object states_of(const std::vector<Row>& rows) {
    std::vector<StateRow> states(rows.size());
    std::transform(rows.begin(), rows.end(), states.begin(), [](const Row& row) {
        const State& state = row.state;
        return StateRow{static_cast<double>(row.id), static_cast<double>(state.target_id.actor), state,
                        state.hurt_by ? static_cast<double>(*state.hurt_by) : kUnsent};
    });
    return table_of(states);
}

nb::list ids_of_people(const Tick& tick) {
    nb::list ids;
    for (const Row& row : tick.people) {
        ids.append(nb::make_tuple(row.id, row.state.target_id.actor, row.state.hurt_by));
    }
    return ids;
}

template <class Entry>
std::vector<Id> ids_of(const std::vector<Entry>& entries) {
    std::vector<Id> ids(entries.size());
    std::transform(entries.begin(), entries.end(), ids.begin(), [](const Entry& entry) { return entry.id; });
    return ids;
}

// An Actor as a row of a table.
struct ActorRow {
    double id;
    double team;
    Vector position;
    Vector velocity;
    double height;
    double is_bot;
};

nb::object actors_of(const Tick& tick) {
    std::vector<ActorRow> rows(tick.actors.size());
    std::transform(tick.actors.begin(), tick.actors.end(), rows.begin(), [](const Actor& actor) {
        return ActorRow{
            static_cast<double>(actor.id), actor.team, actor.position, actor.velocity, actor.height, actor.is_bot};
    });
    return table_of(rows);
}

void bind_ticks(nb::module_& core) {
    nb::exception<BadMessage>(core, "BadMessageError").release();
    nb::exception<StaleTick>(core, "StaleTickError").release();
    nb::exception<UnknownKey>(core, "UnknownKeyError").release();
    core.attr("COLUMNS") = describe_columns();
    core.def("is_tick", [](const nb::bytes& message) { return is_tick(text_of(message)); });

    nb::class_<Convention>(core, "Convention")
        .def("__init__",
             [](Convention* self, std::array<std::size_t, 3> axes, std::array<double, 3> signs, Cells<Angles> degrees,
                double metres) { new (self) Convention{axes, signs, bit_cast<Angles>(degrees), metres}; })
        .def("canonical", [](const Convention& convention, const Table<StateRow>& table) {
            std::vector<StateRow> states = rows_of<StateRow>(table);
            for (StateRow& state : states) {
                make_canonical(convention, state.readings);
            }
            return table_of(states);
        });

    nb::class_<Tick>(core, "Tick")
        .def(nb::init<>())
        .def("reserve", nb::overload_cast<Tick&, std::size_t>(&reserve))
        .def("read", [](Tick& tick, const nb::bytes& message, const Convention& convention,
                        std::size_t max_bots) { read_tick(tick, text_of(message), convention, max_bots); })
        .def("merge", &merge)
        .def_prop_ro("replay", [](const Tick& tick) { return tick.header.replay; })
        .def_prop_ro("number", [](const Tick& tick) { return tick.header.tick; })
        .def_prop_ro("time_s", [](const Tick& tick) { return tick.timing.time_s; })
        .def_prop_ro("has_time", [](const Tick& tick) { return tick.header.time_s.has_value(); })
        .def_prop_ro("lag", [](const Tick& tick) { return tick.timing.lag; })
        .def_prop_ro("ids", [](const Tick& tick) { return ids_of(tick.rows); })
        .def_prop_ro("states", [](const Tick& tick) { return states_of(tick.rows); })
        .def_prop_ro("people",
                     [](const Tick& tick) { return tick.people.empty() ? nb::none() : states_of(tick.people); })
        .def_prop_ro("ids_of_people", &ids_of_people)
        .def_ro("button_names", &Tick::button_names)
        .def("buttons_of_person", &buttons_of_person)
        .def("senses_of_person", &senses_of_person)
        .def_ro("has_actors", &Tick::has_actors)
        .def_ro("has_walls", &Tick::has_walls)
        .def_prop_ro("actors", &actors_of)
        .def_prop_ro("actor_ids", [](const Tick& tick) { return ids_of(tick.actors); })
        .def_prop_ro("unlisted", &describe_unlisted)
        .def_prop_ro("faults", &describe_faults)
        .def_rw("binary", &Tick::binary)
        .def_rw("arrived_s", &Tick::arrived_s)
        .def_rw("first_arrived_s", &Tick::first_arrived_s)
        .def_ro("skipped", &Tick::skipped);

    nb::class_<GameClock>(core, "GameClock")
        .def("__init__", [](GameClock* self, double tick_s,
                            int plan_ticks) { new (self) GameClock(make_clock(tick_s, plan_ticks)); })
        .def("advance", &sparring::advance)
        .def("starts_frame", &starts_frame)
        .def("estimate_lag", &estimate_lag)
        .def("answer", &answer);

    nb::class_<Roster>(core, "Roster")
        .def(nb::init<>())
        .def(
            "add",
            [](Roster& roster, Id id, std::optional<std::size_t> slot, double now_s) {
                add(roster, {id, slot, now_s});
            },
            "id"_a, "slot"_a.none(), "now_s"_a)
        .def("remove", &sparring::remove)
        .def("idle_since", &idle_since)
        .def("assign_slots", &assign_slots);
}

void bind_replies(const nb::module_& core) {
    using Views = Given<double, -1, -1, 2>;
    nb::class_<Actions>(core, "Actions")
        .def("__init__",
             [](Actions* self, std::vector<Id> ids, const Views& views, const Table<Inputs>& inputs) {
                 require(views.shape(1) >= 1 && views.shape(1) <= 1 + kMaxPlanTicks, "a plan is too short or too long");
                 new (self) Actions{static_cast<int>(views.shape(1) - 1),
                                    std::move(ids),
                                    rows_of<Angles>(views),
                                    rows_of<Inputs>(inputs),
                                    {},
                                    {}};
             })
        .def_prop_ro("views",
                     [](const Actions& actions) {
                         const std::size_t length = 1 + static_cast<std::size_t>(actions.plan_ticks);
                         return copy_out<double>(actions.views.data(), {actions.views.size() / length, length, 2});
                     })
        .def_prop_ro("inputs", [](const Actions& actions) { return table_of(actions.inputs); });

    nb::class_<ReplyFormat>(core, "ReplyFormat")
        .def(nb::init<Convention, decltype(ReplyFormat::buttons)>())
        .def("pack", [](const ReplyFormat& format, const Tick& tick, double server_ms, const nb::bytes& more,
                        const Actions& actions, bool packed) {
            thread_local std::string buffer;
            const ReplyHeader header{tick.header.tick, tick.skipped, server_ms, text_of(more), packed};
            const std::string_view reply = pack_reply(buffer, format, header, actions);
            return nb::bytes(reply.data(), reply.size());
        });
}

// Features

// A Frame as a row of a table.
struct FrameRow {
    StateRow state;
    Angles view;
    double elapsed_s;
    double turning_s;
    double lead_s;
    double lift;
};

// A Sight as a row of a table.
struct SightRow {
    Features features;
    Angles turn;
    Angles error;
    double height_deg;
    std::array<double, 3> flags;
};

// A Memory's bytes are opaque to Python, which only ever zeroes them.
nb::tuple observe_all(const Table<Memory>& memory_table, const Table<FrameRow>& frames) {
    require(memory_table.shape(0) == frames.shape(0), "each frame needs a memory");
    std::vector<Memory> memories = rows_of<Memory>(memory_table);
    std::vector<SightRow> rows(memories.size());
    for (std::size_t bot = 0; bot < rows.size(); ++bot) {
        const auto row = row_of<FrameRow>(frames, bot);
        const Frame frame{state_in(row.state), row.view, row.elapsed_s, row.turning_s, row.lead_s, row.lift};
        const Sight sight = observe(memories[bot], frame);
        rows[bot] = {features_of(frame, memories[bot], sight, {}),
                     sight.turn,
                     sight.error,
                     sight.height_deg,
                     {sight.has_target ? 1.0 : 0.0, sight.visible ? 1.0 : 0.0, sight.projectile ? 1.0 : 0.0}};
    }
    return nb::make_tuple(table_of(memories), table_of(rows));
}

// One recorded clip's mouse, as a row of a table.
struct MouseRow {
    double steps;  // in a frame
    double step_s;
    Angles count_deg;
};

// What a model would have seen in recorded clips: for each frame its features, a GlimpseRow, and its steps' inputs.
struct GlimpseRow {
    Angles turn;
    Angles error;
};

nb::tuple observe_clips(const Given<double, -1, -1, sizeof(StateRow) / sizeof(double)>& states,
                        const Given<double, -1, -1>& elapsed_s, const Given<double, -1, -1, kMaxSteps, 2>& turns,
                        const Table<MouseRow>& mice) {
    const std::size_t clips = states.shape(0);
    const std::size_t frames = states.shape(1);
    require(elapsed_s.size() == clips * frames && turns.shape(0) == clips && turns.shape(1) == frames &&
                mice.shape(0) == clips,
            "each clip needs a mouse, and each frame its length and its steps");
    std::vector<float> features(clips * frames * kFeatures);
    std::vector<GlimpseRow> glimpses(clips * frames);
    std::vector<HandInputs> inputs(clips * frames * kMaxSteps);
    for (std::size_t clip = 0; clip < clips; ++clip) {
        const auto mouse = row_of<MouseRow>(mice, clip);
        Memory memory;
        Hand hand;
        hand.step_s = mouse.step_s;
        hand.count_deg = mouse.count_deg;
        for (std::size_t row = clip * frames; row < (clip + 1) * frames; ++row) {
            const State state = state_in(row_of<StateRow>(states, row));
            const Frame frame{state, state.view, elapsed_s.data()[row], elapsed_s.data()[row], 0, 0};
            const Sight sight = observe(memory, frame);
            const Features seen = features_of(frame, memory, sight, hand);
            std::transform(seen.begin(), seen.end(), &features[row * kFeatures],
                           [](double value) { return static_cast<float>(value); });
            glimpses[row] = {sight.turn, sight.error};
            Angles turned;
            for (std::size_t step = 0; step < kMaxSteps && static_cast<double>(step) < mouse.steps; ++step) {
                const auto turn = row_of<Angles>(turns, row * kMaxSteps + step);
                inputs[row * kMaxSteps + step] = hand_inputs(hand, sight, turned, step);
                take_step(hand, turn);
                turned = turned + turn;
            }
        }
    }
    return nb::make_tuple(copy_out<float>(features.data(), {clips, frames, kFeatures}),
                          copy_out<double>(glimpses.data(), {clips, frames, 2, 2}),
                          copy_out<float>(inputs.data(), {clips, frames, kMaxSteps, kHandInputs}));
}

HandWeights hand_weights(const Given<float, -1>& values) {
    std::array<float, sizeof(HandWeights) / sizeof(float)> cells{};
    require(values.size() == cells.size(), "the hand has another number of weights");
    std::copy_n(values.data(), cells.size(), cells.begin());
    return bit_cast<HandWeights>(cells);
}

void bind_features(nb::module_& core) {
    core.attr("FEATURES") = nb::tuple(nb::cast(feature_names()));
    core.attr("MEMORY_CELLS") = std::tuple_size_v<Cells<Memory>>;
    core.def("observe", &observe_all);
    core.def("squash_turn", &for_each<squash_turn>);
    core.def("encode_intent", &for_each<encode_intent>);
    core.def("observe_clips", &observe_clips);
    core.def("run_hand",
             [](const Given<float, -1>& weights, const std::array<float, kHandWidth>& context,
                const HandInputs& inputs) { return run_hand(hand_weights(weights), context.data(), inputs); });
    core.def("roll", [](std::uint64_t seed, std::uint64_t frame) { return roll(seed, frame); });
    core.def("frame_stride", [](double tick_s) { return frame_stride(make_clock(tick_s, 0).tick_s); });
}

// Windows and batches. Each keeps the arrays that it points into alive.

Cache cache_in(const Storage& array) { return {static_cast<std::byte*>(array.data()), array.shape(1)}; }

bool holds_windows(const Storage& array, const WindowShape& shape) {
    return array.shape(0) == shape.buffers && array.nbytes() == shape.buffers * array.shape(1) * window_bytes(shape);
}

void init_windows(Windows* self, const Storage& cache,
                  const nb::ndarray<nb::ro, nb::ndim<4>, nb::c_contig, nb::device::cpu>& identity_rows, int format,
                  std::size_t tokens_per_frame) {
    const WindowShape shape{format,         cache.shape(0),   cache.shape(2),  cache.shape(3),
                            cache.shape(4), cache.itemsize(), tokens_per_frame};
    require(tokens_per_frame > 0 && shape.rows > 2 * tokens_per_frame, "a window has at least two frames");
    require(identity_rows.dtype() == cache.dtype() && identity_rows.shape(0) == shape.buffers &&
                identity_rows.shape(1) > 0 && identity_rows.shape(2) == shape.heads &&
                identity_rows.shape(3) == shape.head_size,
            "the identities' keys and values do not fit the architecture");
    new (self) Windows(make_windows(shape, cache_in(cache), static_cast<const std::byte*>(identity_rows.data()),
                                    identity_rows.shape(1)));
}

// A Call, with the only batch and windows that it fits.
struct BoundCall {
    Call call;
    Batch& batch;
    Windows& windows;
};

void add_frames(Batch& batch, const Slots& slots, const Given<double, -1, -1>& features,
                const Given<double, -1, kIntentWidth>& intent) {
    require(features.shape(0) == slots.size() && intent.shape(0) == slots.size() &&
                features.shape(1) >= batch.feature_count,
            "each slot needs all of the model's features, and an intent");
    for (std::size_t row = 0; row < slots.size(); ++row) {
        add_frame(batch, static_cast<std::size_t>(slots(row)), features.data() + row * features.shape(1),
                  intent.data() + row * kIntentWidth);
    }
}

void bind_batches(const nb::module_& core) {
    nb::class_<Windows>(core, "Windows")
        .def("__init__", &init_windows, "cache"_a.noconvert(), "identity_rows"_a.noconvert(), "format"_a,
             "tokens_per_frame"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def("set_identity", &set_identity)
        .def("clear", nb::overload_cast<Windows&, std::size_t>(&clear));

    nb::class_<Batch>(core, "Batch")
        .def("__init__", [](Batch* self, std::size_t capacity, std::size_t features,
                            std::size_t outputs) { new (self) Batch(make_batch(capacity, features, outputs)); })
        .def("__len__", [](const Batch& batch) { return batch.slots.size(); })
        .def("add", &add_frames)
        .def("clear", [](Batch& batch) { batch.slots.clear(); })
        .def_ro("slots", &Batch::slots)
        .def_prop_ro("features", [](Batch& batch) { return view_of(batch.features, batch.feature_count); })
        .def_prop_ro("intent", [](Batch& batch) { return view_of(batch.intent, kIntentWidth); })
        .def_prop_ro("outputs", [](Batch& batch) { return view_of(batch.outputs, batch.output_width); });

    nb::class_<BoundCall>(core, "Call")
        .def(
            "__init__",
            [](BoundCall* self, Batch& batch, Windows& windows, const Storage& stage, bool in_place) {
                require(
                    holds_windows(stage, windows.shape) && batch.intent.size() == windows.cache.places * kIntentWidth,
                    "the stage and the batch must fit the windows");
                new (self) BoundCall{make_call(batch, cache_in(stage), in_place), batch, windows};
            },
            "batch"_a, "windows"_a, "stage"_a.noconvert(), "in_place"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
            nb::keep_alive<1, 4>())
        .def("load",
             [](BoundCall& bound, std::size_t first, std::size_t count) {
                 choose_frames(bound.call, bound.batch, bound.windows, first, count);
                 const nb::gil_scoped_release others_may_run;  // copying large windows takes milliseconds
                 load_call(bound.call, bound.batch, bound.windows);
                 return bound.call.first_place;
             })
        .def("store", [](BoundCall& bound) { store_call(bound.call, bound.batch, bound.windows); })
        .def_prop_ro("features",
                     [](BoundCall& bound) { return view_of(bound.call.features, bound.batch.feature_count); })
        .def_prop_ro("intent", [](BoundCall& bound) { return view_of(bound.call.intent, kIntentWidth); })
        .def_prop_ro("identity", [](BoundCall& bound) { return view_of(bound.call.identity, 1); })
        .def_prop_ro("style", [](BoundCall& bound) { return view_of(bound.call.style, kStyleWidth); })
        .def_prop_ro("phase", [](BoundCall& bound) { return view_of(bound.call.phase, 1); })
        .def_prop_ro("outputs", [](BoundCall& bound) { return view_of(bound.call.outputs, bound.batch.output_width); });
}

// Bots

// A Timing as a row of a table.
struct TimingRow {
    double tick;
    double time_s;
    double tick_s;
    double free_running;
    double lag;
    double applied_tick;
    double plan_ticks;
};

Timing checked(const TimingRow& row) {
    const auto is_tick = [](double tick) { return std::abs(tick) <= static_cast<double>(kMaxTick); };
    require(is_tick(row.tick) && is_tick(row.applied_tick) && std::isfinite(row.time_s) &&
                row.tick_s >= kShortestTickS && row.tick_s <= kLongestTickS && row.lag >= 0 &&
                row.lag <= row.plan_ticks && row.plan_ticks <= kMaxPlanTicks,
            "a timing is out of range");
    return {static_cast<std::int64_t>(row.tick),
            row.time_s,
            row.tick_s,
            row.free_running != 0,
            static_cast<int>(row.lag),
            static_cast<std::int64_t>(row.applied_tick),
            static_cast<int>(row.plan_ticks)};
}

void begin_rows(Pool& pool, const Slots& slots, const Table<StateRow>& states, const Table<TimingRow>& timings) {
    require(states.shape(0) == slots.size() && timings.shape(0) == slots.size(),
            "each slot needs a state and a timing");
    for (std::size_t row = 0; row < slots.size(); ++row) {
        begin_tick(pool, {0, static_cast<std::size_t>(slots(row)), state_in(row_of<StateRow>(states, row)), {}},
                   checked(row_of<TimingRow>(timings, row)));
    }
}

void end_rows(Pool& pool, const Slots& slots, int plan_ticks) {
    require(plan_ticks >= 0 && plan_ticks <= kMaxPlanTicks, "a plan is too short or too long");
    clear(pool.actions, plan_ticks);
    for (std::size_t row = 0; row < slots.size(); ++row) {
        end_tick(pool, static_cast<std::size_t>(slots(row)), 0);
    }
}

void bind_fighting(const nb::module_& core) {
    nb::enum_<TriggerKind>(core, "TriggerKind")
        .value("hold", TriggerKind::kHold)
        .value("tap", TriggerKind::kTap)
        .value("charge", TriggerKind::kCharge);
    nb::enum_<Stance>(core, "Stance")
        .value("push", Stance::kPush)
        .value("hold", Stance::kHold)
        .value("retreat", Stance::kRetreat);
    nb::enum_<Movement>(core, "Movement").value("analog", Movement::kAnalog).value("keys", Movement::kKeys);
    nb::class_<Weapon>(core, "Weapon")
        .def(nb::init<TriggerKind, double, double, std::optional<double>, double, double, std::optional<double>>(),
             "trigger"_a, "refire_s"_a, "charge_s"_a, "speed_m_s"_a.none(), "gravity_m_s2"_a, "splash_m"_a,
             "range_m"_a.none());
    nb::class_<Carried>(core, "Carried")
        .def(nb::init<int, Weapon, double, double, double, double>(), "id"_a, "weapon"_a, "damage"_a, "spread_deg"_a,
             "draw_s"_a, "ammo"_a);
    nb::class_<Tactics>(core, "Tactics")
        .def_rw("stance", &Tactics::stance)
        .def_rw("preferred_range_m", &Tactics::preferred_range_m)
        .def_rw("movement", &Tactics::movement)
        .def_rw("urgency", &Tactics::urgency)
        .def_rw("ground", &Tactics::ground, nb::for_setter(nb::arg().none()));
}

void bind_bots(const nb::module_& core) {
    using Pair = std::array<double, 2>;
    nb::class_<Sampling>(core, "Sampling")
        .def(nb::init<BySkill, BySkill, double, double, double, double, BySkill, BySkill, BySkill, double, double,
                      double>(),
             "yaw_deg"_a, "pitch_deg"_a, "hidden_factor"_a, "projectile_factor"_a, "lapse"_a, "lapse_s"_a,
             "temperature"_a, "patience"_a, "hidden_patience"_a, "patience_s"_a, "seed_fire_s"_a,
             "projectile_pitch_share"_a);
    nb::class_<Model>(core, "Model")
        .def(
            "__init__",
            [](Model* self, bool regresses, double window_s, const Sampling& sampling,
               const std::array<bool, kButtons>& has_button, const std::optional<Given<float, -1>>& hand,
               const decltype(Model::button_habits)& button_habits) {
                const Output output = regresses ? Output::kRegression : Output::kMixture;
                new (self) Model{hand ? Output::kStroke : output,
                                 window_s,
                                 sampling,
                                 has_button,
                                 hand ? hand_weights(*hand) : HandWeights{},
                                 button_habits};
            },
            "regresses"_a, "window_s"_a, "sampling"_a, "has_button"_a, "hand"_a.none(), "button_habits"_a);

    nb::class_<Style>(core, "Style")
        .def(
            "__init__",
            [](Style* self, std::size_t token, double skill, double turn_gain, const StyleVector& vector,
               const ButtonValues& button_bias, Pair count_deg, Pair looseness, double lift, std::size_t presser) {
                new (self) Style{token,
                                 vector,
                                 button_bias,
                                 skill,
                                 turn_gain,
                                 bit_cast<Angles>(count_deg),
                                 bit_cast<Angles>(looseness),
                                 lift,
                                 presser};
            },
            "token"_a, "skill"_a, "turn_gain"_a = 1, "vector"_a = StyleVector{}, "button_bias"_a = ButtonValues{},
            "count_deg"_a = Pair{}, "looseness"_a = Pair{1, 1}, "lift"_a = 0, "presser"_a = 0)
        .def_ro("token", &Style::token)
        .def_ro("vector", &Style::vector);

    nb::class_<Controls>(core, "Controls")
        .def(nb::init<>())
        .def_rw("style", &Controls::style)
        .def_rw("skill", &Controls::skill)
        .def_rw("reaction_s", &Controls::reaction_s)
        .def_rw("max_turn_deg_s", &Controls::max_turn_deg_s)
        .def_rw("hold_fire", &Controls::hold_fire)
        .def_rw("lifts", &Controls::lifts)
        .def_rw("thresholds", &Controls::thresholds)
        .def_rw("weapon", &Controls::weapon)
        .def_rw("weapons", &Controls::weapons)
        .def_rw("team", &Controls::team)
        .def_rw("field_of_view_deg", &Controls::field_of_view_deg)
        .def_rw("tactics", &Controls::tactics)
        .def_rw("kill_share", &Controls::kill_share);

    nb::class_<Perception>(core, "Perception")
        .def(nb::init<>())
        .def("perceive_person", [](Perception& perception, const Controls& controls, Tick& tick, std::size_t row) {
            perceive(perception, {controls.team, controls.field_of_view_deg, {}, 0, 0}, tick.people.at(row), tick);
        });

    nb::class_<Pool>(core, "Pool")
        .def(
            "__init__",
            [](Pool* self, const Model& model, Windows& windows, Batch& batch) {
                new (self) Pool(make_pool(model, windows, batch));
            },
            nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
        .def("spawn", &spawn)
        .def("controls", [](const Pool& pool, std::size_t slot) { return pool.bots.at(slot).controls; })
        .def("configure", &configure)
        .def("pulls",
             [](const Pool& pool, std::size_t slot) {
                 const Pulls& pulls = pool.bots.at(slot).pulls;
                 return std::pair{pulls.all, pulls.seeded};
             })
        .def("needs_model", &needs_model)
        .def("perceive", nb::overload_cast<Pool&, Tick&>(&perceive))
        .def("begin_tick", nb::overload_cast<Pool&, Tick&, std::size_t>(&begin_tick), "tick"_a,
             "max_frames"_a = kAllFrames)
        .def("begin_rows", &begin_rows)
        .def("end_frames", &end_frames)
        .def("end_tick", nb::overload_cast<Pool&, const Tick&>(&end_tick))
        .def("end_rows", &end_rows)
        .def_ro("actions", &Pool::actions);
}

void bind_constants(const nb::module_& core) {
    core.attr("COMPONENTS") = kComponents;
    core.attr("COMPONENT_WIDTH") = kComponentWidth;
    core.attr("DEFAULT_HEIGHT_M") = kDefaultHeightM;
    core.attr("DEFAULT_FIELD_OF_VIEW_DEG") = kDefaultFieldOfViewDeg;
    core.attr("FRAME_RATE") = kFrameRate;
    core.attr("HAND_INPUTS") = kHandInputs;
    core.attr("HAND_WEIGHTS") = sizeof(HandWeights) / sizeof(float);
    core.attr("HAND_WIDTH") = kHandWidth;
    core.attr("ID_RULE") = kIdRule;
    core.attr("MAX_ACTORS") = kMaxActors;
    core.attr("MAX_COORDINATE") = kMaxCoordinate;
    core.attr("MAX_KEYS") = kMaxKeys;
    core.attr("MAX_PAIRS") = kMaxPairs;
    core.attr("MAX_PITCH_DEG") = kMaxPitchDeg;
    core.attr("MAX_PLAN_TICKS") = kMaxPlanTicks;
    core.attr("MAX_REPLAY_TICKS") = kMaxReplayTicks;
    core.attr("MAX_SENSED") = kMaxSensed;
    core.attr("MAX_SQUASHED_TURN") = kMaxSquashedTurn;
    core.attr("MAX_STEPS") = kMaxSteps;
    core.attr("MAX_TICK") = kMaxTick;
    core.attr("MIN_LOG_SPREAD") = kMinLogSpread;
    core.attr("MOVE_LEVELS") = nb::tuple(nb::cast(kMoveLevels));
    core.attr("NOBODY") = kNobody;
    core.attr("NOBODY_RULE") = kNobodyRule;
    core.attr("REGRESSED_TURN_DEG") = kRegressedTurnDeg;
    core.attr("STILL_DEG") = kStillDeg;
    core.attr("STYLE_WIDTH") = kStyleWidth;
    core.attr("TURN_KNEE_DEG") = kTurnKneeDeg;
}

}  // namespace
}  // namespace sparring

NB_MODULE(_core, core) {
    nb::set_leak_warnings(false);  // a server freezes its objects against collection, so they outlive the module
    sparring::bind_constants(core);
    sparring::bind_ticks(core);
    sparring::bind_replies(core);
    sparring::bind_features(core);
    sparring::bind_batches(core);
    sparring::bind_ground(core);
    sparring::bind_fighting(core);
    sparring::bind_presses(core);
    sparring::bind_bots(core);
    sparring::bind_walking(core);
    sparring::bind_navigation(core);
}

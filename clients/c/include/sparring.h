// Sparring's client for C99, and for any language that can call C. Angles and lengths are in the game's convention.
//
// Use each client from one thread at a time. The library copies whatever it is given, and owns what it returns. A
// struct that starts with `size` may gain fields at its end, so make it with its `_init` function. So may a struct that
// the library returns.
#ifndef SPARRING_H
#define SPARRING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sparring_client sparring_client;
typedef int64_t sparring_id;

enum { SPARRING_NOBODY = -1, SPARRING_ANY_SEED = -1, SPARRING_NO_TEAM = -1, SPARRING_NO_WEAPON = -1 };

// What a call returns, unless it says otherwise. What the server refuses comes later, as a fault.
enum {
    SPARRING_OK = 0,
    SPARRING_UNANSWERED = 1,  // a call that waits did not get its answer
    SPARRING_INVALID = -1,    // an argument is wrong, and nothing was done
    SPARRING_FAILED = -2      // the system failed the library, as by running out of memory
};

// Why this thread's last call that failed did so.
const char* sparring_last_error(void);

// Connecting

typedef struct sparring_options {
    size_t size;
    const char* engine;  // source, unreal, unity or godot
    double tick_rate;
    const char* url;         // NULL for ws://127.0.0.1:8765/v1/play; wss:// is refused
    const char* model;       // NULL for the server's first
    const char* token;       // or NULL
    double units_per_metre;  // 0 for the engine's
    int32_t plan_ticks;      // how many ticks late a reply may be and still be followed
    int32_t max_unanswered_ticks;
} sparring_options;

static inline sparring_options sparring_options_init(const char* engine, double tick_rate) {
    const sparring_options options = {sizeof options, engine, tick_rate, NULL, NULL, NULL, 0, 8, 256};
    return options;
}

// NULL on failure. It does not wait: the client connects, and connects again, inside later steps and updates.
sparring_client* sparring_create(const sparring_options* options);
// Waits up to a second for the replies to people's ticks, and for any lookup of the host's name to end. Takes NULL.
void sparring_destroy(sparring_client* client);
// Keeps the connection going, on frames with no step.
int sparring_update(sparring_client* client);
// SPARRING_UNANSWERED if the status is not SPARRING_READY within `wait_s`. A refusal ends the wait.
int sparring_wait_until_ready(sparring_client* client, double wait_s);
// Waits up to `wait_s` for the replies to people's ticks, and hangs up for good. Faults can still be read.
int sparring_close(sparring_client* client, double wait_s);

enum { SPARRING_CONNECTING = 0, SPARRING_READY = 1, SPARRING_REFUSED = 2 };

// One of those, or SPARRING_INVALID.
int sparring_status(sparring_client* client);

typedef struct sparring_fault {
    const char* code;
    const char* message;
    sparring_id id;         // the bot or person, or SPARRING_NOBODY
    sparring_id change_id;  // the block or link, or SPARRING_NOBODY
} sparring_fault;

// Each is valid until it is next called.
const sparring_fault* sparring_next_fault(sparring_client* client);  // the oldest unread one, or NULL
const sparring_fault* sparring_refusal(sparring_client* client);     // why the status is SPARRING_REFUSED, or NULL

// Bots and people

enum { SPARRING_CLEAR = 0, SPARRING_NUMBER = 1, SPARRING_TEXT = 2, SPARRING_FLAG = 3 };

// A control, by its name in the protocol. A dot names a part of one: "weapon.speed", "thresholds.fire", or
// "identity.low" for a weight in a blend. "weapons.5.speed" is of the carried weapon whose id is 5: a call that names
// one replaces them all, and clearing "weapons" clears them. This struct never changes.
typedef struct sparring_control {
    const char* name;
    int32_t kind;
    double number;  // or a flag
    const char* text;
} sparring_control;

static inline sparring_control sparring_number(const char* name, double number) {
    const sparring_control control = {name, SPARRING_NUMBER, number, NULL};
    return control;
}
static inline sparring_control sparring_text(const char* name, const char* text) {
    const sparring_control control = {name, SPARRING_TEXT, 0, text};
    return control;
}
static inline sparring_control sparring_flag(const char* name, int on) {
    const sparring_control control = {name, SPARRING_FLAG, (double)on, NULL};
    return control;
}
static inline sparring_control sparring_clear(const char* name) {
    const sparring_control control = {name, SPARRING_CLEAR, 0, NULL};
    return control;
}

// Adds a bot, or starts a live one afresh. Like every call below, it works before the connection is up.
int sparring_spawn(sparring_client* client, sparring_id id, const sparring_control* controls, size_t count,
                   int64_t seed);
// Starts an episode of a person, whose states a recording server stores.
int sparring_spawn_player(sparring_client* client, sparring_id id, const char* name, const sparring_control* controls,
                          size_t count);
int sparring_configure(sparring_client* client, sparring_id id, const sparring_control* controls, size_t count);
int sparring_despawn(sparring_client* client, sparring_id id);

// How many of people's ticks the server is not known to have taken.
int64_t sparring_unrecorded_ticks(sparring_client* client);
// 1 while a person's tick awaits a reply, and otherwise 0.
int sparring_awaits_recording(sparring_client* client);

// Ticks

// Bits of `given`, which says which optional fields are filled in. Each is given for all of a tick's bots (or all of
// its actors) or for none. The first ten are true or false, by the same bit of `flags`.
#define SPARRING_FIRE 0x1U
#define SPARRING_AIM_DOWN_SIGHTS 0x2U
#define SPARRING_CROUCH 0x4U
#define SPARRING_JUMP 0x8U
#define SPARRING_SPRINT 0x10U
#define SPARRING_FIRED 0x20U
#define SPARRING_PROJECTILE 0x40U
#define SPARRING_HIT 0x80U
#define SPARRING_KILL 0x100U
#define SPARRING_DIED 0x200U
#define SPARRING_VELOCITY 0x400U
#define SPARRING_TARGET_VELOCITY 0x800U
#define SPARRING_TARGET_HEIGHT 0x1000U
#define SPARRING_RECOIL 0x2000U
#define SPARRING_MOVE 0x4000U
#define SPARRING_HEALTH 0x8000U
#define SPARRING_FEET 0x10000U
#define SPARRING_WALLS 0x20000U
#define SPARRING_HEIGHT 0x40000U   // an actor's
#define SPARRING_TIME 0x80000U     // a tick's
#define SPARRING_ACTORS 0x100000U  // a tick's: an empty list says that nobody is there

// One bot, or one recorded person, at one tick.
typedef struct sparring_state {
    size_t size;
    sparring_id id;
    uint64_t given, flags;
    double yaw, pitch, eye[3];
    sparring_id target_id;  // with SPARRING_NOBODY, a tick with actors lets the bot choose
    double target[3];
    int32_t visible;
    const sparring_id* sees;  // the actors with a clear line to its eye, in any direction
    size_t sees_count;
    const sparring_id* hears;
    size_t hears_count;
    sparring_id hurt_by;
    // Optional:
    double velocity[3], target_velocity[3], target_height, recoil_yaw, recoil_pitch, move_forward, move_right;
    double health, feet[3];
    double walls[8];  // to a wall or drop: straight ahead, and then round to the right in steps of 45 degrees
    // The names of the game's own buttons that a recorded person held since the last tick. A bot's are ignored.
    const char* const* own_buttons;
    size_t own_button_count;
} sparring_state;

static inline sparring_state sparring_state_init(sparring_id id) {
    static sparring_state zeros;
    sparring_state state = zeros;
    state.size = sizeof state;
    state.id = id;
    state.target_id = state.hurt_by = SPARRING_NOBODY;
    return state;
}

// Someone who can be fought or hit.
typedef struct sparring_actor {
    size_t size;
    sparring_id id;
    uint64_t given;
    int64_t team;
    double position[3];  // the body's centre
    // Optional:
    double velocity[3], height;
} sparring_actor;

static inline sparring_actor sparring_actor_init(sparring_id id) {
    const sparring_actor actor = {sizeof actor, id, 0, SPARRING_NO_TEAM, {0, 0, 0}, {0, 0, 0}, 0};
    return actor;
}

typedef struct sparring_tick {
    size_t size;
    int64_t number;  // it must rise
    uint64_t given;
    const sparring_state* states;
    size_t state_count;
    // Optional:
    const sparring_actor* actors;  // SPARRING_ACTORS may be left out when there are some
    size_t actor_count;
    double time;  // in seconds, for a game with no fixed tick
} sparring_tick;

static inline sparring_tick sparring_tick_init(int64_t number, const sparring_state* states, size_t count) {
    const sparring_tick tick = {sizeof tick, number, 0, states, count, NULL, 0, 0};
    return tick;
}

// What a bot wants for the next tick.
typedef struct sparring_action {
    sparring_id id;
    int32_t served;  // 0 when it has no plan: the view is its own, all is released, and the game should take over
    int32_t late_ticks;
    double yaw, pitch, move_forward, move_right;
    uint64_t buttons;       // those held, from SPARRING_FIRE to SPARRING_SPRINT
    sparring_id target_id;  // whom it fights or watches for, in a tick with actors
    double skill;           // its present one while any bot of the reply has a kill_share, and otherwise -1
    int32_t weapon;         // the id of the one to hold, for a bot with `weapons`; or SPARRING_NO_WEAPON
    // The names of the game's own buttons that it holds.
    const char* const* own_buttons;
    size_t own_button_count;
} sparring_action;

// Sends the tick, and chooses the best action so far for each state. It never waits.
int sparring_step(sparring_client* client, const sparring_tick* tick);
// Sends the tick and waits up to `wait_s` for its reply, so that seeded bots repeat exactly. With no connection it
// does not wait. After SPARRING_UNANSWERED the actions are those that sparring_step would give.
int sparring_step_and_wait(sparring_client* client, const sparring_tick* tick, double wait_s);
// For that state of the last step, or NULL if there was none. Valid until the next step.
const sparring_action* sparring_action_at(sparring_client* client, size_t index);
// 1 if the action holds a button, built in or the game's own. Otherwise 0, as for NULL. A copy of an action will do
// until the next step, when its names are freed.
int sparring_holds(const sparring_action* action, const char* button);

// Navigation

typedef struct sparring_order {
    size_t size;
    const char* region;  // NULL to go to `point`
    double point[3];
    const char* map;  // NULL for the bot's own, or the server's first
    int64_t team;     // SPARRING_NO_TEAM for the bot's own
    const char* const* enemy_spawns;
    size_t enemy_spawn_count;
    double speed;  // a full run, in units a second; 0 for the default
} sparring_order;

static inline sparring_order sparring_order_init(const char* region) {
    const sparring_order order = {sizeof order, region, {0, 0, 0}, NULL, SPARRING_NO_TEAM, NULL, 0, 0};
    return order;
}

int sparring_navigate(sparring_client* client, sparring_id id, const sparring_order* order);
// Lets the bot choose its own goals: items, and enemies that it has lost. The order's region and point are not read.
int sparring_roam(sparring_client* client, sparring_id id, const sparring_order* order);
int sparring_stop_navigating(sparring_client* client, sparring_id id);

// A stretch of a route that takes more than walking.
typedef struct sparring_route_action {
    const char* kind;  // a link's kind, or crouch
    size_t point;      // the index of the last of the route's points before it
    double start[3], end[3];
} sparring_route_action;

typedef struct sparring_route {
    const double* points;  // three numbers each: on the floor, 100 ms apart, for up to 5 s
    size_t point_count;
    const double* watch;  // three numbers, or NULL
    const sparring_route_action* const* actions;
    size_t action_count;
    int32_t arrived, stuck;
} sparring_route;

typedef struct sparring_map {
    const char* name;
    const char* const* regions;
    size_t region_count;
} sparring_map;

// Each is valid until it is next called.
const sparring_route* sparring_route_of(sparring_client* client, sparring_id id);  // NULL until one is planned
const sparring_map* sparring_map_at(sparring_client* client, size_t index);        // NULL past the last

// Each replaces any block, link or item with its id. `map` is NULL for the server's first, and a place is three
// numbers.
int sparring_block(sparring_client* client, sparring_id change_id, const char* region, const char* map);
int sparring_block_box(sparring_client* client, sparring_id change_id, const double* corner, const double* opposite,
                       const char* map);
// `kind` is ladder, jump, drop, jump_pad, teleporter or lift.
int sparring_link(sparring_client* client, sparring_id change_id, const char* kind, const double* start,
                  const double* end, int both_ways, const char* map);

// Something for roaming bots to pick up. Free its id when it has been taken.
typedef struct sparring_item {
    size_t size;
    const char* kind;  // weapon, ammo, health or bonus
    double position[3];
    int32_t weapon;  // the id of the one that it is, or is ammunition for
    double worth;
    const char* map;
} sparring_item;

static inline sparring_item sparring_item_init(const char* kind) {
    const sparring_item item = {sizeof item, kind, {0, 0, 0}, SPARRING_NO_WEAPON, 1, NULL};
    return item;
}

int sparring_place_item(sparring_client* client, sparring_id change_id, const sparring_item* item);
int sparring_free_change(sparring_client* client, sparring_id change_id);

#ifdef __cplusplus
}
#endif

#endif

// Plays one scene through the C interface, and prints what came of it. Usage: scenes URL SCENE [ID]
#include <math.h>
#include <sparring.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const double METRE = 39.37, WAIT_S = 60;

static void must(int result) {
    if (result != SPARRING_OK) {
        printf("failed: %s\n", sparring_last_error());
        exit(1);
    }
}

static void say_result(int result) { printf("%d %s\n", result, result == SPARRING_OK ? "ok" : sparring_last_error()); }

static int say_faults(sparring_client* client) {
    int count = 0;
    for (const sparring_fault* fault = sparring_next_fault(client); fault; fault = sparring_next_fault(client)) {
        printf("fault %s %lld %lld\n", fault->code, (long long)fault->id, (long long)fault->change_id);
        ++count;
    }
    return count;
}

static void place(double* point, double x, double y, double z) {
    point[0] = x;
    point[1] = y;
    point[2] = z;
}

// A bot that is told only who is there. It prints each action.
static void fight(sparring_client* client, sparring_id id) {
    const sparring_control controls[] = {sparring_number("team", 0), sparring_number("kill_share", 0.5)};
    must(sparring_spawn(client, id, controls, COUNT(controls), 5));
    sparring_actor actors[] = {sparring_actor_init(id + 1), sparring_actor_init(id + 2)};
    const sparring_id seen[] = {id + 1, id + 2};
    actors[0].team = 0;
    actors[1].team = 1;
    place(actors[0].position, 400, -200, 60);
    place(actors[1].position, 400, 200, 60);
    sparring_state bot = sparring_state_init(id);
    bot.eye[2] = 60;
    bot.sees = seen;
    bot.sees_count = COUNT(seen);
    must(sparring_wait_until_ready(client, WAIT_S));
    for (int number = 0; number < 120; ++number) {
        sparring_tick tick = sparring_tick_init(number, &bot, 1);
        tick.actors = actors;
        tick.actor_count = COUNT(actors);
        must(sparring_step_and_wait(client, &tick, WAIT_S));
        const sparring_action* a = sparring_action_at(client, 0);
        printf("[%lld, %d, %d, %.17g, %.17g, %.17g, %.17g, %d, %lld, %.17g]\n", (long long)a->id, a->served,
               a->late_ticks, a->yaw, a->pitch, a->move_forward, a->move_right, (a->buttons & SPARRING_FIRE) != 0,
               (long long)a->target_id, a->skill);
        bot.yaw = a->yaw;
        bot.pitch = a->pitch;
    }
}

// Each field has a value of its own, and each flag a tick of its own.
static void fields(sparring_client* client) {
    const sparring_control controls[] = {
        sparring_number("identity.low", 1),     sparring_number("identity.high", 3),
        sparring_flag("hold_fire", 1),          sparring_text("weapon.trigger", "tap"),
        sparring_number("weapon.speed", 900.5), sparring_number("thresholds.fire", 0.25)};
    const sparring_control change = sparring_clear("weapon");
    const sparring_id seen = 3;
    const sparring_id heard = 4;
    must(sparring_wait_until_ready(client, WAIT_S));
    must(sparring_spawn(client, 7, controls, COUNT(controls), SPARRING_ANY_SEED));
    must(sparring_configure(client, 7, &change, 1));
    const sparring_state given = {sizeof given,
                                  7,
                                  SPARRING_HEIGHT - 1,
                                  0,
                                  1,
                                  2,
                                  {3, 4, 5},
                                  3,
                                  {6, 7, 8},
                                  1,
                                  &seen,
                                  1,
                                  &heard,
                                  1,
                                  4,
                                  {9, 10, 11},
                                  {12, 13, 14},
                                  15,
                                  16,
                                  17,
                                  0.25,
                                  -0.5,
                                  0.75,
                                  {18, 19, 20},
                                  {21, 22, 23, 24, 25, 26, 27, 28},
                                  NULL,
                                  0};
    const uint64_t all = SPARRING_VELOCITY | SPARRING_HEIGHT;
    const sparring_actor actors[] = {{sizeof actors[0], 3, all, 1, {31, 32, 33}, {34, 35, 36}, 37},
                                     {sizeof actors[0], 4, all, SPARRING_NO_TEAM, {41, 42, 43}, {44, 45, 46}, 47}};
    for (unsigned number = 0; number < 10; ++number) {
        sparring_state bot = given;
        bot.flags = 1U << number;
        const sparring_tick tick = {sizeof tick, number, SPARRING_TIME, &bot, 1, actors, COUNT(actors), number / 32.0};
        must(sparring_step_and_wait(client, &tick, WAIT_S));
    }
    must(sparring_despawn(client, 7));
    sparring_tick nobody = sparring_tick_init(10, NULL, 0);
    nobody.given = SPARRING_ACTORS | SPARRING_TIME;
    nobody.time = 1;
    must(sparring_step_and_wait(client, &nobody, WAIT_S));
}

// Until bot 7 has a route, or there is a fault.
static void stand(sparring_client* client, int* number) {
    sparring_state bot = sparring_state_init(7);
    place(bot.eye, 2 * METRE, 3 * METRE, 4.6 * METRE);
    do {
        const sparring_tick tick = sparring_tick_init((*number)++, &bot, 1);
        must(sparring_step_and_wait(client, &tick, WAIT_S));
    } while (say_faults(client) == 0 && !sparring_route_of(client, 7));
    const sparring_route* route = sparring_route_of(client, 7);
    if (route) {
        printf("route from %.0f %.0f %.0f, arrived %d, stuck %d\n", route->points[0] / METRE, route->points[1] / METRE,
               route->points[2] / METRE, route->arrived, route->stuck);
        for (size_t i = 0; i < route->action_count; ++i) {
            const sparring_route_action* action = route->actions[i];
            printf("%s from %.0f to %.0f\n", action->kind, action->start[0] / METRE, action->end[0] / METRE);
        }
    }
}

static void navigate(sparring_client* client) {
    const double pad[] = {4 * METRE, 3 * METRE, 3 * METRE};
    const double island[] = {33 * METRE, 3 * METRE, 3 * METRE};
    const double corner[] = {12 * METRE, 0, 2 * METRE};
    const double opposite[] = {14 * METRE, 6 * METRE, 5 * METRE};
    const char* const enemy_spawns[] = {"Site"};
    int number = 0;
    must(sparring_spawn(client, 7, NULL, 0, 1));
    must(sparring_link(client, 1, "teleporter", pad, island, 1, "source"));
    sparring_order order = sparring_order_init(NULL);
    place(order.point, 35 * METRE, 3 * METRE, 3 * METRE);
    must(sparring_navigate(client, 7, &order));
    must(sparring_wait_until_ready(client, WAIT_S));
    const sparring_map* map = sparring_map_at(client, 0);
    printf("map %s, %d regions from %s\n", map->name, (int)map->region_count, map->regions[0]);
    printf("second map %d\n", sparring_map_at(client, 1) != NULL);
    stand(client, &number);

    must(sparring_block_box(client, 2, corner, opposite, NULL));
    order = (sparring_order){sizeof order, "Site", {0, 0, 0}, "source", 1, enemy_spawns, 1, 200};
    must(sparring_navigate(client, 7, &order));
    stand(client, &number);
    must(sparring_free_change(client, 2));
    must(sparring_navigate(client, 7, &order));
    stand(client, &number);
    must(sparring_stop_navigating(client, 7));
    must(sparring_block(client, 3, "Nowhere", NULL));
    stand(client, &number);
}

static void say_weapon(sparring_client* client, int number) {
    const sparring_state bot = sparring_state_init(7);
    const sparring_tick tick = sparring_tick_init(number, &bot, 1);
    must(sparring_step_and_wait(client, &tick, WAIT_S));
    printf("weapon %d\n", sparring_action_at(client, 0)->weapon);
}

// The better weapon runs dry, and then both are taken away.
static void weapons(sparring_client* client) {
    sparring_control carried[] = {
        sparring_number("weapons.12.ammo", 1),        sparring_number("weapons.0.damage", 5),
        sparring_number("weapons.12.damage", 50),     sparring_number("weapons.0.refire_ms", 100),
        sparring_number("weapons.12.refire_ms", 100), sparring_text("weapons.12.trigger", "tap")};
    const sparring_control none = sparring_clear("weapons");
    const char* const malformed[] = {"weapons.damage", "weapons.5", "weapons.5x.damage", "weapons.9999999999.damage"};
    must(sparring_wait_until_ready(client, WAIT_S));
    must(sparring_spawn(client, 7, carried, COUNT(carried), 1));
    say_weapon(client, 0);
    carried[0].number = 0;
    must(sparring_configure(client, 7, carried, COUNT(carried)));
    say_weapon(client, 1);
    must(sparring_configure(client, 7, &none, 1));
    say_weapon(client, 2);
    for (size_t i = 0; i < COUNT(malformed); ++i) {
        const sparring_control control = sparring_number(malformed[i], 1);
        say_result(sparring_configure(client, 7, &control, 1));
    }
}

// Of two items, the further is worth more. Two others are refused.
static void roam(sparring_client* client) {
    sparring_item item = sparring_item_init("weapon");
    place(item.position, 5 * METRE, 1 * METRE, 3 * METRE);
    must(sparring_place_item(client, 1, &item));
    item.weapon = 0;
    must(sparring_place_item(client, 2, &item));
    item.map = "nowhere";
    must(sparring_place_item(client, 3, &item));
    item = sparring_item_init("bonus");
    item.worth = 100;
    place(item.position, 10 * METRE, 3 * METRE, 3 * METRE);
    must(sparring_place_item(client, 4, &item));

    const sparring_order order = sparring_order_init("Nowhere");
    must(sparring_spawn(client, 7, NULL, 0, 1));
    must(sparring_roam(client, 7, &order));
    must(sparring_wait_until_ready(client, WAIT_S));
    int number = 0;
    do {
        stand(client, &number);
    } while (!sparring_route_of(client, 7) && number < 100);
    const sparring_route* route = sparring_route_of(client, 7);
    if (route) {
        const double* end = route->points + 3 * (route->point_count - 1);
        printf("%.2f %.2f\n", end[0] / METRE, end[1] / METRE);
    }
}

static void record(sparring_client* client) {
    const sparring_state person = sparring_state_init(9);
    must(sparring_spawn_player(client, 9, "ada", NULL, 0));
    for (int number = 0; number <= 100; ++number) {
        const sparring_tick tick = sparring_tick_init(number, &person, 1);
        must(sparring_step(client, &tick));
        if (number == 0) {
            puts("stepped");
            fflush(stdout);
            must(sparring_wait_until_ready(client, WAIT_S));
        }
    }
    printf("awaits %d\n", sparring_awaits_recording(client));
    must(sparring_close(client, WAIT_S));
    printf("awaits %d, unrecorded %d\n", sparring_awaits_recording(client), (int)sparring_unrecorded_ticks(client));
}

// A person reloads on odd ticks, beside two bots. It prints what each bot holds: by name, and then by asking.
static void buttons(sparring_client* client) {
    const char* const held[] = {"reload", "Dash"};
    const char* const asked[] = {"fire", "aim_down_sights", "crouch", "jump", "sprint", "reload", "dash", "yaw", NULL};
    sparring_state states[] = {sparring_state_init(1), sparring_state_init(2), sparring_state_init(0)};
    must(sparring_spawn(client, 1, NULL, 0, 1));
    must(sparring_spawn(client, 2, NULL, 0, 2));
    must(sparring_spawn_player(client, 0, "ada", NULL, 0));
    must(sparring_wait_until_ready(client, WAIT_S));
    for (int number = 0; number < 600; ++number) {
        states[2].own_buttons = held;
        states[2].own_button_count = number % 2 == 1 ? COUNT(held) : 0;
        const sparring_tick tick = sparring_tick_init(number, states, COUNT(states));
        must(sparring_step_and_wait(client, &tick, WAIT_S));
        for (size_t row = 0; row < 2; ++row) {
            const sparring_action* action = sparring_action_at(client, row);
            for (size_t i = 0; i < action->own_button_count; ++i) {
                printf("%s ", action->own_buttons[i]);
            }
            for (size_t i = 0; i < COUNT(asked); ++i) {
                printf("%d", sparring_holds(action, asked[i]));
            }
            puts("");
        }
    }
}

// As a program built with the first release's header has its states: shorter, and so closer together.
static void first_release(sparring_client* client) {
    const size_t size = offsetof(sparring_state, own_buttons);
    sparring_state memory[2];
    memset(memory, 0xff, sizeof memory);
    for (size_t id = 0; id < COUNT(memory); ++id) {
        sparring_state bot = sparring_state_init((sparring_id)id);
        bot.size = size;
        memcpy((char*)memory + id * size, &bot, size);
        must(sparring_spawn(client, bot.id, NULL, 0, 1));
    }
    const sparring_tick tick = sparring_tick_init(0, memory, COUNT(memory));
    must(sparring_wait_until_ready(client, WAIT_S));
    must(sparring_step_and_wait(client, &tick, WAIT_S));
    printf("%d bytes, bot %d served %d\n", (int)size, (int)sparring_action_at(client, 1)->id,
           sparring_action_at(client, 1)->served);
}

// Each line of input is "ready", "send", or a step: the seconds to wait, or -1 for one that does not.
static void obey(sparring_client* client) {
    const sparring_state bot = sparring_state_init(7);
    must(sparring_spawn(client, 7, NULL, 0, 1));
    char line[32];
    for (int number = 0; fgets(line, sizeof line, stdin); ++number) {
        const sparring_tick tick = sparring_tick_init(number, &bot, 1);
        const double wait_s = strtod(line, NULL);
        if (line[0] == 'r') {
            say_result(sparring_wait_until_ready(client, WAIT_S));
        } else if (line[0] == 's') {
            for (int id = 0; id < 100; ++id) {
                must(sparring_despawn(client, 100 + id));
            }
            puts("sent");
        } else {
            say_result(wait_s < 0 ? sparring_step(client, &tick) : sparring_step_and_wait(client, &tick, wait_s));
        }
        fflush(stdout);
    }
}

static void mistakes(sparring_client* client) {
    sparring_state bots[] = {sparring_state_init(1), sparring_state_init(2)};
    const sparring_tick tick = sparring_tick_init(0, bots, 2);
    const sparring_control seed = sparring_number("seed", 1);
    say_result(sparring_update(NULL));
    say_result(sparring_spawn(client, 1, NULL, 2, 0));
    say_result(sparring_spawn(client, 1, &seed, 1, 0));
    say_result(sparring_block(client, 1, NULL, NULL));
    say_result(sparring_step_and_wait(client, &tick, NAN));
    bots[1].size = 0;
    say_result(sparring_step(client, &tick));
    bots[1] = sparring_state_init(2);
    bots[1].flags = SPARRING_HIT;
    say_result(sparring_step(client, &tick));

    must(sparring_wait_until_ready(client, WAIT_S));
    bots[1].given = SPARRING_HIT;
    say_result(sparring_step_and_wait(client, &tick, WAIT_S));

    struct {
        sparring_state known;
        double newer;
    } grown[] = {{sparring_state_init(1), 0}, {sparring_state_init(2), 0}};
    grown[0].known.size = grown[1].known.size = sizeof grown[0];
    const sparring_tick later = sparring_tick_init(1, &grown[0].known, 2);
    say_result(sparring_step_and_wait(client, &later, WAIT_S));
    say_result(sparring_step_and_wait(client, &later, WAIT_S));
    grown[1].newer = 1;
    say_result(sparring_step(client, &later));
}

int main(int argc, char** argv) {
    if (argc < 3) {
        return 2;
    }
    sparring_options options = sparring_options_init("source", 30);
    options.url = argv[1];
    sparring_client* client = sparring_create(&options);
    must(client ? SPARRING_OK : SPARRING_INVALID);
    const struct {
        const char* name;
        void (*play)(sparring_client*);
    } scenes[] = {{"fields", fields}, {"navigate", navigate}, {"record", record},
                  {"obey", obey},     {"mistakes", mistakes}, {"weapons", weapons},
                  {"roam", roam},     {"buttons", buttons},   {"first_release", first_release}};
    for (size_t i = 0; i < COUNT(scenes); ++i) {
        if (strcmp(argv[2], scenes[i].name) == 0) {
            scenes[i].play(client);
        }
    }
    if (argc > 3) {
        fight(client, strtoll(argv[3], NULL, 10));
    }
    say_faults(client);
    sparring_destroy(client);
    return 0;
}

// Bots that track a target circling them. Usage: example [URL [SECONDS]]
#include <math.h>
#include <sparring.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
#define SLEEP_MS(ms) Sleep(ms)
#else
#include <poll.h>
#define SLEEP_MS(ms) poll(NULL, 0, ms)
#endif

enum { TICK_RATE = 60, BOTS = 3 };

static void play_tick(sparring_client* client, sparring_state* bots, long number) {
    const double bearing = 1 + 0.3 * (double)number / TICK_RATE;
    for (int i = 0; i < BOTS; ++i) {
        bots[i].target[0] = 1200 * cos(bearing);
        bots[i].target[1] = 1200 * sin(bearing);
    }
    const sparring_tick tick = sparring_tick_init(number, bots, BOTS);
    if (sparring_step(client, &tick) != SPARRING_OK) {
        puts(sparring_last_error());
        return;
    }

    int served = 0;
    double error = 0;
    for (int i = 0; i < BOTS; ++i) {
        // A game would run its own behaviour tree for a bot that is not served.
        const sparring_action* action = sparring_action_at(client, i);
        served += action->served;
        bots[i].yaw = action->yaw;
        bots[i].pitch = action->pitch;
        error += hypot(remainder(bearing * 57.29577951308232 - action->yaw, 360), action->pitch);
    }
    for (const sparring_fault* fault = sparring_next_fault(client); fault; fault = sparring_next_fault(client)) {
        printf("%s: %s\n", fault->code, fault->message);
    }
    if (number % 30 == 0) {
        printf("%d of %d bots served, %.1f degrees off\n", served, BOTS, error / BOTS);
    }
    fflush(stdout);
}

int main(int argc, char** argv) {
    sparring_options options = sparring_options_init("unreal", TICK_RATE);
    options.url = argc > 1 ? argv[1] : NULL;
    options.token = getenv("SPARRING_TOKEN");
    sparring_client* client = sparring_create(&options);
    if (!client) {
        puts(sparring_last_error());
        return 1;
    }

    sparring_state bots[BOTS];
    const sparring_control controls[] = {sparring_text("identity", "high")};
    for (int id = 0; id < BOTS; ++id) {
        bots[id] = sparring_state_init(id);
        bots[id].eye[2] = bots[id].target[2] = 160;
        bots[id].target_id = 0;
        bots[id].visible = 1;
        sparring_spawn(client, id, controls, 1, /*seed=*/id);
    }

    const long ticks = TICK_RATE * (argc > 2 ? strtol(argv[2], NULL, 10) : 10);
    for (long number = 0; number < ticks && !sparring_refusal(client); ++number) {
        play_tick(client, bots, number);
        SLEEP_MS(1000 / TICK_RATE);
    }
    const int refused = sparring_status(client) == SPARRING_REFUSED;
    sparring_destroy(client);
    return refused;
}

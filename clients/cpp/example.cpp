// Bots that track a target circling them. Usage: example [URL [SECONDS [BOTS]]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sparring/beast_transport.hpp>
#include <sparring/client.hpp>
#include <thread>

int main(int argc, char** argv) {
    constexpr int tick_rate = 60;
    constexpr double degrees_per_radian = 57.29577951308232;
    const int seconds = argc > 2 ? std::stoi(argv[2]) : 10, count = argc > 3 ? std::stoi(argv[3]) : 3;

    sparring::Options options;
    options.engine = "unreal";
    options.tick_rate = tick_rate;
    if (argc > 1) options.url = argv[1];
    if (const char* token = std::getenv("SPARRING_TOKEN")) options.token = token;
    sparring::Client client(options, std::make_unique<sparring::BeastTransport>());

    std::vector<sparring::BotState> bots(count);
    for (int id = 0; id < count; ++id) {
        bots[id].id = id;
        bots[id].eye = {0, 0, 160};
        bots[id].target_id = 0;
        bots[id].visible = true;
        client.spawn(id, sparring::Controls().identity("high"), /*seed=*/id);
    }

    for (int tick = 0; tick < seconds * tick_rate; ++tick) {
        const double bearing = 1 + 0.3 * tick / tick_rate;
        for (auto& bot : bots) bot.target = {1200 * std::cos(bearing), 1200 * std::sin(bearing), 160};

        const auto actions = client.step(tick, bots);
        int served = 0;
        double error = 0;
        for (int id = 0; id < count; ++id) {
            // A game would run its own behaviour tree for a bot that is not served.
            served += actions[id].served;
            bots[id].yaw = actions[id].yaw;
            bots[id].pitch = actions[id].pitch;
            error += std::hypot(std::remainder(bearing * degrees_per_radian - bots[id].yaw, 360), bots[id].pitch);
        }

        for (const auto& fault : client.take_faults())
            std::printf("%s: %s\n", fault.code.c_str(), fault.message.c_str());
        if (client.status() == sparring::Status::refused) return 1;
        if (tick % 30 == 0) std::printf("%d of %d bots served, %.1f degrees off\n", served, count, error / count);
        std::fflush(stdout);
        std::this_thread::sleep_for(std::chrono::microseconds(1'000'000 / tick_rate));
    }
}

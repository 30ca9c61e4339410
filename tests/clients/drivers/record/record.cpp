// A person plays among bots once a file exists, and the game closes. Usage: record URL FILE TICKS BOTS WAIT_S
// A last argument names a button for the person to hold on odd ticks. Play then lasts until bot 1 has tapped it.
#include <fstream>
#include <iostream>
#include <sparring/beast_transport.hpp>
#include <sparring/client.hpp>
#include <thread>

int main(int argc, char** argv) {
    sparring::Options options;
    options.url = argv[1];
    options.engine = "unreal";
    options.tick_rate = 30;
    sparring::Client client(options, std::make_unique<sparring::BeastTransport>());
    std::vector<sparring::BotState> states(1);
    client.spawn_player(0, "ada");
    for (int id = 1; id <= std::stoi(argv[4]); ++id) {
        states.emplace_back().id = id;
        client.spawn(id);
    }

    const auto idle = [&] {
        client.update();
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    };
    while (client.status() != sparring::Status::ready) idle();
    std::cout << "ready" << std::endl;
    while (!std::ifstream(argv[2])) idle();
    int changes_due = argc > 6 ? 2 : 0;
    for (int tick = 0; tick < std::stoi(argv[3]) || changes_due > 0; ++tick) {
        if (argc > 6) states[0].buttons.assign(tick % 2, argv[6]);
        const auto actions = client.step(tick, states);
        if (changes_due == 0) continue;
        if (actions[1].served && actions[1].holds(argv[6]) == (changes_due == 2)) --changes_due;
        idle();
    }
    std::cout << "played" << std::endl;
    client.close(std::stod(argv[5]));
    for (const auto& fault : client.take_faults()) std::cout << fault.code << ": " << fault.message << '\n';
    std::cout << "closed with " << client.unrecorded_ticks() << std::endl;
}

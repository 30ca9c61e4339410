// What every bot does on every frame, as CSV, for measuring its play.
#pragma once

#include <sparring.h>

#include <fstream>
#include <string>

#include "engine.hpp"

namespace openarena {

class TraceFile {
public:
    // An empty name writes nothing. As with the engine's own files, it cannot lead out of the home folder.
    TraceFile(const Engine& engine, const std::string& name);

    // `action` is null while the game's AI plays.
    void add(int time_ms, int client, const Command& command, const sparring_action* action);

private:
    const Engine& engine_;
    std::ofstream file_;
};

}  // namespace openarena

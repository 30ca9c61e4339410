// The engine's services, and the game's players and entities as the engine sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "abi.hpp"

namespace openarena {

class Engine {
public:
    explicit Engine(Syscall syscall) : syscall_(syscall) {}

    template <class... Arguments>
    std::intptr_t ask(Service service, Arguments... arguments) const {
        return syscall_(static_cast<std::intptr_t>(service), arguments...);
    }

    void print(const std::string& line) const;
    void tell(int client, const std::string& line) const;  // in the middle of their screen, and in their console
    std::string argument(int number) const;                // of the console command in hand
    std::string variable(const char* name) const;
    int whole_variable(const char* name) const;

    // Takes the arguments of the game's kLocateGameData, which it repeats whenever it has more entities.
    void locate(const std::intptr_t* arguments);
    int entity_count() const { return entity_count_; }
    const Entity& entity(int number) const;
    const Player& player(int client) const;
    std::optional<std::string> name(int client) const;  // without its colours; none for an empty seat
    Command last_command(int client) const;

    std::uint32_t contents(Point point) const;
    Trace ray(Point from, Point to, std::uint32_t stops_at) const;
    Trace sweep(int client, Point from, Point to, std::uint32_t stops_at) const;  // with that player's body
    bool may_see(Point from, Point to) const;                                     // a rough test, by the map's rooms

private:
    Syscall syscall_;
    const char* entities_ = nullptr;
    const char* players_ = nullptr;
    int entity_count_ = 0;
    std::ptrdiff_t entity_bytes_ = 0;
    std::ptrdiff_t player_bytes_ = 0;
};

}  // namespace openarena

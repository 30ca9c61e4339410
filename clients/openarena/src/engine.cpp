#include "engine.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace openarena {
namespace {

template <class Key>
std::string read_text(const Engine& engine, Service service, Key key) {
    std::array<char, 1024> buffer{};
    engine.ask(service, key, buffer.data(), static_cast<int>(buffer.size()));
    return buffer.data();
}

bool is_unprintable(char letter) { return letter < ' ' || letter > '~'; }

// A caret and a letter or digit set the colour of what follows.
std::string without_colours(const std::string& text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '^' && std::isalnum(static_cast<unsigned char>(text[at + 1])) != 0) {
            ++at;
        } else {
            plain += is_unprintable(text[at]) ? '?' : text[at];
        }
    }
    return plain;
}

}  // namespace

void Engine::print(const std::string& line) const {
    std::string text = "Sparring: " + line;
    std::replace_if(text.begin(), text.end(), is_unprintable, '?');
    ask(Service::kPrint, (text + '\n').c_str());
}

void Engine::tell(int client, const std::string& line) const {
    for (const char* place : {"cp", "print"}) {
        ask(Service::kSendToClient, client, (place + (" \"" + line) + "\n\"").c_str());
    }
}

std::string Engine::argument(int number) const { return read_text(*this, Service::kReadArgument, number); }

std::string Engine::variable(const char* name) const { return read_text(*this, Service::kReadVariable, name); }

int Engine::whole_variable(const char* name) const {
    const std::string text = variable(name);
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

void Engine::locate(const std::intptr_t* arguments) {
    entities_ = reinterpret_cast<const char*>(arguments[0]);  // NOLINT(performance-no-int-to-ptr)
    entity_count_ = static_cast<int>(arguments[1]);
    entity_bytes_ = static_cast<int>(arguments[2]);
    players_ = reinterpret_cast<const char*>(arguments[3]);  // NOLINT(performance-no-int-to-ptr)
    player_bytes_ = static_cast<int>(arguments[4]);
}

const Entity& Engine::entity(int number) const {
    return *reinterpret_cast<const Entity*>(entities_ + number * entity_bytes_);
}

const Player& Engine::player(int client) const {
    return *reinterpret_cast<const Player*>(players_ + client * player_bytes_);
}

// A player's description begins with `n\NAME\`.
std::optional<std::string> Engine::name(int client) const {
    const std::string description = read_text(*this, Service::kReadConfigString, kFirstPlayerString + client);
    if (description.rfind("n\\", 0) != 0) {
        return std::nullopt;
    }
    return without_colours(description.substr(2, description.find('\\', 2) - 2));
}

Command Engine::last_command(int client) const {
    Command command{};
    ask(Service::kReadCommand, client, &command);
    return command;
}

std::uint32_t Engine::contents(Point point) const {
    return static_cast<std::uint32_t>(ask(Service::kContents, &point, kNoEntity));
}

Trace Engine::ray(Point from, Point to, std::uint32_t stops_at) const {
    const Point no_size{};
    Trace found{};
    ask(Service::kTrace, &found, &from, &no_size, &no_size, &to, kNoEntity, stops_at);
    return found;
}

Trace Engine::sweep(int client, Point from, Point to, std::uint32_t stops_at) const {
    Trace found{};
    ask(Service::kTrace, &found, &from, &entity(client).low, &entity(client).high, &to, client, stops_at);
    return found;
}

bool Engine::may_see(Point from, Point to) const { return static_cast<int>(ask(Service::kMaySee, &from, &to)) != 0; }

}  // namespace openarena

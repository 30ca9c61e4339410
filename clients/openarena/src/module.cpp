// The two functions that the engine looks for. Every call goes on to the stock module, and all that it asks of the
// engine passes through `relay`, where served bots' commands are rewritten.
#include <dlfcn.h>

#include <array>
#include <cstdarg>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "inputs.hpp"
#include "match.hpp"
#include "trace_file.hpp"

namespace openarena {
namespace {

using Entry = std::intptr_t (*)(int, int, int, int, int, int, int, int, int, int, int, int, int);
using CallArguments = std::array<int, 13>;

constexpr int kDuel = 1;
constexpr int kTeamDeathmatch = 3;
constexpr int kEasingMs = 400;

// The engine loads the module afresh for each map.
struct Module {
    explicit Module(Syscall given) : syscall(given), engine(given) {}

    Syscall syscall;
    Engine engine;
    void* stock = nullptr;
    Entry stock_entry = nullptr;
    bool takes_part = false;
    std::optional<Settings> settings;
    std::unique_ptr<Match> match;
    std::unique_ptr<TraceFile> trace;
    std::array<int, kMaxClients> easing_until_ms{};
    int time_ms = 0;
    bool stepped = true;
};

std::unique_ptr<Module> loaded;

void rewrite(Module& module, int client, Command& command) {
    int& easing_until_ms = module.easing_until_ms.at(static_cast<std::size_t>(client));
    const sparring_action* action = nullptr;
    if (module.match) {
        const auto& planned = module.match->seat(client).action;
        action = planned ? &*planned : nullptr;
    }
    if (action != nullptr) {
        obey(command, *action, module.engine.player(client));
        easing_until_ms = module.time_ms + kEasingMs;
    } else if (module.time_ms < easing_until_ms && module.settings) {
        ease_turn(command, module.engine.player(client), module.settings->frame_ms);
    }
    if (module.trace) {
        module.trace->add(module.time_ms, client, command, action);
    }
}

// No call says how many arguments it has, so the most are passed on, as the engine itself reads them.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
std::intptr_t relay(std::intptr_t service, ...) {
    std::array<std::intptr_t, 15> arguments{};
    va_list list;
    va_start(list, service);
    for (std::intptr_t& argument : arguments) {
        argument = va_arg(list, std::intptr_t);
    }
    va_end(list);
    const auto client = static_cast<int>(arguments[0]);
    if (service == static_cast<std::intptr_t>(Service::kLocateGameData)) {
        loaded->engine.locate(arguments.data());
    } else if (service == static_cast<std::intptr_t>(Service::kBotCommand) && client >= 0 && client < kMaxClients) {
        // A copy, since the game's AI reads its own last command.
        Command command = *reinterpret_cast<const Command*>(arguments[1]);  // NOLINT(performance-no-int-to-ptr)
        rewrite(*loaded, client, command);
        return loaded->engine.ask(Service::kBotCommand, client, &command);
    }
    return std::apply([&](auto... each) { return loaded->syscall(service, each...); }, arguments);
}

std::string stock_path(const Engine& engine) {
    // It cannot be changed from here on, or the remote console could load any library.
    engine.ask(Service::kRegisterVariable, nullptr, "sparring_game", "", kSetAtStartOnly);
    const std::string given = engine.variable("sparring_game");
    const std::string mod = engine.variable("fs_game");
    const std::string folder = mod.empty() ? engine.variable("com_basegame") : mod;
    return given.empty() ? engine.variable("fs_basepath") + "/" + folder + "/" MODULE_FILE : given;
}

// Returns what went wrong, if anything.
std::string load_stock(Module& module) {
    const std::string path = stock_path(module.engine);
    module.stock = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (module.stock == nullptr) {
        return dlerror();
    }
    void* introduce = dlsym(module.stock, "dllEntry");
    void* entry = dlsym(module.stock, "vmMain");
    if (introduce == nullptr || entry == nullptr || dlsym(module.stock, "sparringModule") != nullptr) {
        return path + " is not the game's own module";
    }
    module.stock_entry = reinterpret_cast<Entry>(entry);
    reinterpret_cast<void (*)(Syscall)>(introduce)(relay);
    return {};
}

void begin(Module& module) {
    register_settings(module.engine);
    const int game_type = module.engine.whole_variable("g_gametype");
    module.takes_part = game_type <= kDuel || game_type == kTeamDeathmatch;
    if (!module.takes_part) {
        module.engine.print("it plays g_gametype 0, 1 and 3, so the game's AI plays this one");
    }
    module.trace = std::make_unique<TraceFile>(module.engine, module.engine.variable("sparring_trace"));
}

// After a failure the game's AI plays, until a setting is changed.
void step(Module& module) {
    try {
        const Settings settings = read_settings(module.engine);
        if (!module.settings || module.settings->all() != settings.all()) {
            module.settings = settings;
            module.match.reset();
            module.match = settings.url.empty() ? nullptr : std::make_unique<Match>(module.engine, settings);
        }
        if (module.match) {
            module.match->step(module.time_ms);
        }
    } catch (const std::exception& error) {
        module.match.reset();
        module.engine.print(error.what());
    }
}

// The game's AI goes on thinking for a served bot, and would announce plans that it is not carrying out.
bool is_served_bots_chat(const Module& module, int client) {
    const std::string command = module.engine.argument(0);
    const bool is_chat = command.find("say") != std::string::npos || command.find("tell") != std::string::npos;
    return is_chat && module.match && module.match->serves(client);
}

void print_status(const Module& module) {
    if (module.match) {
        module.match->print_status();
    } else {
        module.engine.print("not in use");
    }
}

// The engine leaves an error by a long jump, so nothing that has a destructor lives across a call to it or to the game.
std::intptr_t answer(Module& module, const CallArguments& arguments) {
    const auto call = static_cast<Call>(arguments[0]);
    if (call == Call::kInit) {
        static std::string failure;
        if (failure = load_stock(module); !failure.empty()) {
            failure = "Sparring: " + failure + ". Set sparring_game to the path of the game's own " MODULE_FILE;
            module.engine.ask(Service::kError, failure.c_str());
        }
    } else if (call == Call::kRunFrame) {
        module.time_ms = arguments[1];
        module.stepped = false;
    } else if (call == Call::kThinkForBots && module.takes_part && !module.stepped) {
        module.stepped = true;
        step(module);
    } else if (call == Call::kClientCommand && is_served_bots_chat(module, arguments[1])) {
        return 0;
    } else if (call == Call::kConsoleCommand && module.engine.argument(0) == "sparring") {
        print_status(module);
        return 1;
    }
    const std::intptr_t result = module.stock_entry != nullptr ? std::apply(module.stock_entry, arguments) : 0;
    if (call == Call::kInit) {
        begin(module);
    } else if (call == Call::kShutdown) {
        if (module.stock != nullptr) {
            dlclose(module.stock);
        }
        loaded.reset();
    }
    return result;
}

}  // namespace
}  // namespace openarena

extern "C" {

// Marks a copy of this module, so that it is never taken for the game's.
void sparringModule() {}

void dllEntry(openarena::Syscall syscall) { openarena::loaded = std::make_unique<openarena::Module>(syscall); }

std::intptr_t vmMain(int call, int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
    return openarena::loaded ? openarena::answer(*openarena::loaded, {call, a, b, c, d, e, f, g, h, i, j, k, l}) : 0;
}
}

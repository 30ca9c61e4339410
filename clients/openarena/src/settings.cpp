#include "settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace openarena {

void register_settings(const Engine& engine) {
    for (const auto& [name, value] : {std::pair{"sparring_url", "127.0.0.1:8765"},
                                      {"sparring_token", ""},
                                      {"sparring_model", ""},
                                      {"sparring_bots", "Sparring"},
                                      {"sparring_controls", ""},
                                      {"sparring_record", "0"},
                                      {"sparring_wait_ms", "5"},
                                      {"sparring_trace", ""}}) {
        engine.ask(Service::kRegisterVariable, nullptr, name, value, 0);
    }
}

Settings read_settings(const Engine& engine) {
    return {engine.variable("sparring_url"),
            engine.variable("sparring_token"),
            engine.variable("sparring_model"),
            engine.variable("sparring_bots"),
            engine.variable("sparring_controls"),
            engine.whole_variable("sparring_record") != 0,
            1000 / std::clamp(engine.whole_variable("sv_fps"), 10, 1000)};
}

void Controls::parse(const std::string& pairs) {
    std::istringstream words(pairs);
    for (std::string word; words >> word;) {
        const std::size_t equals = word.find('=');
        if (equals == 0 || equals >= word.size() - 1) {
            throw std::invalid_argument("sparring_controls: " + word + " is not name=value, as in skill=0.5");
        }
        const std::string name = word.substr(0, equals);
        const std::string value = word.substr(equals + 1);
        char* end = nullptr;
        if (const double read = std::strtod(value.c_str(), &end); *end == '\0') {
            number(name, read);
        } else if (value == "true" || value == "false") {
            list_.push_back(sparring_flag(keep(name), value == "true" ? 1 : 0));
        } else {
            text(name, value);
        }
    }
}

}  // namespace openarena

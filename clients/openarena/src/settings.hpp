// The console variables that an administrator sets.
#pragma once

#include <sparring.h>

#include <list>
#include <string>
#include <tuple>
#include <vector>

#include "engine.hpp"

namespace openarena {

// A change to any of these starts a new connection.
struct Settings {
    std::string url;
    std::string token;
    std::string model;
    std::string bots;      // how the served bots' names begin, or * for all
    std::string controls;  // name=value, apart by spaces
    bool records = false;
    int frame_ms = 0;

    auto all() const { return std::tie(url, token, model, bots, controls, records, frame_ms); }
};

void register_settings(const Engine& engine);
Settings read_settings(const Engine& engine);

// Controls for the C interface, with the texts that they point to.
class Controls {
public:
    void number(const std::string& name, double value) { list_.push_back(sparring_number(keep(name), value)); }
    void text(const std::string& name, const std::string& value) {
        list_.push_back(sparring_text(keep(name), keep(value)));
    }
    // Takes `name=value` pairs. Throws std::invalid_argument for anything else.
    void parse(const std::string& pairs);

    const std::vector<sparring_control>& list() const { return list_; }

private:
    const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

    std::list<std::string> texts_;
    std::vector<sparring_control> list_;
};

}  // namespace openarena

// Keeps the server told of the items that lie about.
#pragma once

#include <sparring.h>

#include <map>
#include <string>
#include <utility>

#include "engine.hpp"

namespace openarena {

// By entity: the kind and place of each item that the server has been told of.
using KnownItems = std::map<int, std::pair<int, Point>>;

void report_items(KnownItems& known, const Engine& engine, sparring_client* client, const std::string& map);

}  // namespace openarena

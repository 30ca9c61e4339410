#include "world_message.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "values.hpp"

namespace sparring {
namespace {

using msgpack::Item;
using msgpack::take;
using msgpack::take_value;
using msgpack::Type;

constexpr std::string_view kPrefix = "actors.";
constexpr std::array kActorColumns{
    id_column("actors.id", Need::kRequired),
    Column{"actors.team", offsetof(Actor, team), Kind::kInteger, Need::kOptional, kNoTeam, kMaxTeam},
    Column{"actors.position", offsetof(Actor, position), Kind::kVector, Need::kRequired},
    Column{"actors.velocity", offsetof(Actor, velocity), Kind::kVector},
    Column{"actors.height", offsetof(Actor, height), Kind::kNumber, Need::kOptional, 1e-9},
};
using ActorFields = std::array<std::string_view, kActorColumns.size()>;

ActorFields split_columns(std::string_view rest) {
    const Item map = take(rest);
    if (map.type != Type::kMap || map.size > kActorColumns.size()) {
        refuse("actors", "it must be a map of the columns id, team and position, and optionally velocity and height");
    }
    ActorFields fields;
    for (std::uint64_t entry = 0; entry < map.size; ++entry) {
        const Item key = head_of(take_value(rest));
        std::size_t number = 0;
        while (number < fields.size() && kActorColumns[number].name.substr(kPrefix.size()) != text_of(key)) {
            ++number;
        }
        if (number == fields.size()) {
            refuse("actors", describe(key) + " is not id, team, position, velocity or height");
        }
        fields[number] = take_value(rest);
    }
    for (std::size_t number = 0; number < fields.size(); ++number) {
        if (kActorColumns[number].need == Need::kRequired && fields[number].empty()) {
            refuse("missing columns", std::string(kActorColumns[number].name));
        }
    }
    return fields;
}

void check_values(const Actors& actors, const Column& column) {
    for (std::size_t row = 0; row < actors.size(); ++row) {
        if (const auto value = invalid_value(&actors[row], column)) {
            refuse(column.name, "entry " + std::to_string(row) + " has " + describe(*value) + ", which is not a " +
                                    (column.kind == Kind::kInteger ? "whole " : "") + "number from " +
                                    describe(column.low) + " to " + describe(column.high));
        }
    }
}

void read_actors(Actors& actors, std::string_view value, const Convention& convention) {
    const ActorFields fields = split_columns(value);
    const std::size_t count = count_ids(fields[0]);
    if (count > kMaxActors) {
        refuse("actors", std::to_string(count) + " of them, but a tick has at most " + std::to_string(kMaxActors));
    }
    actors.resize(count);
    IdColumn ids = open_ids(kActorColumns[0], fields[0], count, "actor");
    for (Actor& actor : actors) {
        actor.id = somebody_in(ids.name, take_id(ids));
    }
    for (std::size_t number = 1; number < fields.size(); ++number) {
        if (!fields[number].empty()) {
            read_column({actors.data(), sizeof(Actor), count, "actor"}, kActorColumns[number], fields[number]);
            check_values(actors, kActorColumns[number]);
        }
    }
    for (Actor& actor : actors) {
        actor.position = to_canonical(convention, actor.position);
        actor.velocity = to_canonical(convention, actor.velocity);
        actor.height *= convention.metres;
    }
    std::sort(actors.begin(), actors.end(), [](const Actor& a, const Actor& b) { return a.id < b.id; });
    const auto same = [](const Actor& a, const Actor& b) { return a.id == b.id; };
    if (const auto repeated = std::adjacent_find(actors.begin(), actors.end(), same); repeated != actors.end()) {
        refuse("actors.id", std::to_string(repeated->id) + " appears more than once");
    }
}

// The entries of `sees` or `hears` that are still to be read.
struct Lists {
    std::string_view name;
    std::string_view rest;
    std::size_t ids_read = 0;
};

// Returns an id that is no actor's, or kNobody.
Id read_set(ActorSet& set, const Actors& actors, Lists& lists) {
    auto& [name, rest, ids_read] = lists;
    const Item ids = take(rest);
    if (ids.type != Type::kList) {
        refuse(name, "each entry must be a list of actors' ids");
    }
    ids_read += static_cast<std::size_t>(ids.size);
    if (ids_read > kMaxSensed) {
        refuse(name, "its lists may have " + std::to_string(kMaxSensed) + " ids in all");
    }
    Id unlisted_id = kNobody;
    for (std::uint64_t entry = 0; entry < ids.size; ++entry) {
        const Id id = somebody_in(name, take(rest));
        if (const auto place = place_of(actors, id)) {
            set.set(*place);
        } else {
            unlisted_id = id;
        }
    }
    return unlisted_id;
}

Lists lists_in(const Tick& tick, std::string_view name, std::string_view column) {
    const Item head = take(column);
    if (head.type != Type::kList) {
        refuse(name, "it must be a list, with a list of actors' ids for each bot");
    }
    if (head.size != tick.rows.size()) {
        refuse(name, std::to_string(head.size) + " entries, but id has " + std::to_string(tick.rows.size()));
    }
    return {name, column};
}

}  // namespace

void read_world(Tick& tick, const WorldFields& fields, const Convention& convention) {
    tick.has_actors = !fields.actors.empty();
    tick.actors.clear();
    if (!tick.has_actors) {
        if (!fields.sees.empty() || !fields.hears.empty()) {
            refuse(fields.sees.empty() ? "hears" : "sees", "it names actors, so the tick needs `actors`");
        }
        return;
    }
    read_actors(tick.actors, fields.actors, convention);
    if (tick.rows.size() * tick.actors.size() > kMaxPairs) {
        refuse("actors", std::to_string(tick.actors.size()) + " of them for " + std::to_string(tick.rows.size()) +
                             " bots, but a tick's bots times its actors may be at most " + std::to_string(kMaxPairs));
    }
    if (!fields.sees.empty()) {
        Lists lists = lists_in(tick, "sees", fields.sees);
        for (Row& row : tick.rows) {
            row.senses.unlisted_id = read_set(row.senses.sees, tick.actors, lists);
        }
    }
    if (!fields.hears.empty()) {
        Lists lists = lists_in(tick, "hears", fields.hears);
        for (Row& row : tick.rows) {
            read_set(row.senses.hears, tick.actors, lists);  // a noise may outlast whoever made it
        }
    }
}

}  // namespace sparring

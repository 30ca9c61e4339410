// Helpers for programs that read messages with msgpack-cxx. The client itself does not use them.
#pragma once

#include <cstdint>
#include <msgpack.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sparring::wire {

// The limits keep a corrupt length from reserving gigabytes.
inline msgpack::object_handle decode(std::string_view frame) {
    const auto size = frame.size();
    return msgpack::unpack(frame.data(), size, nullptr, nullptr,
                           msgpack::unpack_limit(size, size, size, size, size, 32));
}

inline const msgpack::object* find(const msgpack::object& map, std::string_view key) {
    if (map.type != msgpack::type::MAP) throw std::runtime_error("expected a map");
    for (std::uint32_t i = 0; i < map.via.map.size; ++i) {
        const auto& [name, value] = map.via.map.ptr[i];
        if (name.type == msgpack::type::STR && key == std::string_view(name.via.str.ptr, name.via.str.size))
            return &value;
    }
    return nullptr;
}

template <class T>
T get(const msgpack::object& map, std::string_view key) {
    if (const auto* value = find(map, key)) return value->as<T>();
    throw std::runtime_error(std::string(key) + " is missing");
}

template <class T>
T get_or(const msgpack::object& map, std::string_view key, T otherwise) {
    const auto* value = find(map, key);
    return value ? value->as<T>() : otherwise;
}

}  // namespace sparring::wire

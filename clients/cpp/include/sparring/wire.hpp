// Writing and reading msgpack maps.
#pragma once

#include <cstdint>
#include <map>
#include <msgpack.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sparring::wire {

// A map whose values are already encoded, so that they may be of any type.
class Map {
public:
    template <class T>
    Map& set(const std::string& key, const T& value) {
        values_[key] = encode(value);
        return *this;
    }
    Map& set(const std::string& key, const Map& value) {
        values_[key] = value.bytes();
        return *this;
    }
    Map& set_list_of_one(const std::string& key, const Map& value) {
        values_[key] = "\x91" + value.bytes();
        return *this;
    }
    Map& update(const Map& newer) {
        for (const auto& [key, value] : newer.values_) values_[key] = value;
        return *this;
    }
    bool empty() const { return values_.empty(); }
    bool has(const std::string& key) const { return values_.count(key) > 0; }
    // nullopt if it is absent or nil.
    std::optional<double> number(const std::string& key) const {
        if (!has(key)) return std::nullopt;
        const auto& value = values_.at(key);
        return msgpack::unpack(value.data(), value.size())->as<std::optional<double>>();
    }

    std::string bytes() const {
        Buffer out;
        msgpack::packer<Buffer>(out).pack_map(static_cast<std::uint32_t>(values_.size()));
        for (const auto& [key, value] : values_) out.bytes.append(encode(key)).append(value);
        return out.bytes;
    }

private:
    struct Buffer {
        std::string bytes;
        void write(const char* data, std::size_t size) { bytes.append(data, size); }
    };

    template <class T>
    static std::string encode(const T& value) {
        Buffer out;
        msgpack::pack(out, value);
        return out.bytes;
    }

    std::map<std::string, std::string> values_;
};

inline Map message(const std::string& type) { return Map().set("type", type); }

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

// A list that may be absent.
inline std::vector<msgpack::object> entries(const msgpack::object& map, std::string_view key) {
    return get_or(map, key, std::vector<msgpack::object>());
}

}  // namespace sparring::wire

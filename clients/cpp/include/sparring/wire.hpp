// Writing msgpack maps.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "decode.hpp"
#include "encode.hpp"
#include "reader.hpp"

// A program that is set up for msgpack-cxx may count on getting it from here, wherever that does no harm.
#if defined(MSGPACK_NO_BOOST) && defined(__cpp_exceptions) && !defined(check) && !defined(_WIN32)
#if __has_include(<msgpack.hpp>)
#include "msgpack_cxx.hpp"
#endif
#endif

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
    Map& set(const std::string& key, const std::vector<Map>& values) {
        Encoder out;
        out.start_list(values.size());
        for (const auto& value : values) out.bytes.append(value.bytes());
        values_[key] = out.bytes;
        return *this;
    }
    Map& set_list_of_one(const std::string& key, const Map& value) { return set(key, std::vector<Map>{value}); }
    Map& update(const Map& newer) {
        for (const auto& [key, value] : newer.values_) values_[key] = value;
        return *this;
    }
    bool empty() const { return values_.empty(); }
    bool has(const std::string& key) const { return values_.count(key) > 0; }
    // nullopt if it is absent or not a number.
    std::optional<double> number(const std::string& key) const {
        if (!has(key)) return std::nullopt;
        const auto value = Decoder::parse(values_.at(key));
        if (value && value->kind == Value::Kind::integer) return static_cast<double>(value->integer);
        if (value && value->kind == Value::Kind::real) return value->real;
        return std::nullopt;
    }

    std::string bytes() const {
        Encoder out;
        out.start_map(values_.size());
        for (const auto& [key, value] : values_) out.bytes.append(encode(key)).append(value);
        return out.bytes;
    }

private:
    template <class T>
    static std::string encode(const T& value) {
        Encoder out;
        out.put(value);
        return out.bytes;
    }

    std::map<std::string, std::string> values_;
};

inline Map message(const std::string& type) { return Map().set("type", type); }

}  // namespace sparring::wire

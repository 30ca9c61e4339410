// Typed fields of a decoded map, without exceptions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "decode.hpp"

namespace sparring::wire {

// A field that is missing or of another type reads as empty. The first such is named in `problem`, which all the
// readers of one message share, so ask `ok` before acting on what was read.
class Reader {
public:
    Reader(const Value& map, std::string& problem) : map_(&map), problem_(&problem) {
        if (map.kind != Kind::map) {
            fail("expected a map");
        }
    }

    bool ok() const { return problem_->empty(); }
    bool has(std::string_view key) const { return find(key) != nullptr; }

    void fail(const std::string& problem) const {
        if (ok()) {
            *problem_ = problem;
        }
    }

    template <class T>
    T get(std::string_view key) const {
        require(key);
        return get_or(key, T());
    }

    template <class T>
    T get_or(std::string_view key, T otherwise) const {
        const auto* value = find(key);
        if (value == nullptr) {
            return otherwise;
        }
        T result{};
        if (!read(*value, result)) {
            fail(std::string(key) + " has the wrong type or range");
        }
        return result;
    }

    Reader child(std::string_view key) const {
        require(key);
        const auto* value = find(key);
        return value != nullptr ? Reader(*value, *problem_) : *this;
    }

    // A list of maps that may be absent.
    std::vector<Reader> entries(std::string_view key) const {
        std::vector<Reader> readers;
        if (const auto* list = find(key)) {
            if (list->kind != Kind::list) {
                fail(std::string(key) + " is not a list");
            }
            for (const auto& item : list->items) {
                readers.emplace_back(item, *problem_);
            }
        }
        return readers;
    }

private:
    using Kind = Value::Kind;

    void require(std::string_view key) const {
        if (!has(key)) {
            fail(std::string(key) + " is missing");
        }
    }

    const Value* find(std::string_view key) const {
        const auto& items = map_->items;
        for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
            if (items[i].kind == Kind::text && items[i].text == key) {
                return &items[i + 1];
            }
        }
        return nullptr;
    }

    static bool read(const Value& value, std::string& text) {
        text = value.text;
        return value.kind == Kind::text;
    }
    static bool read(const Value& value, bool& flag) {
        flag = value.integer != 0;
        return value.kind == Kind::boolean;
    }
    static bool read(const Value& value, double& number) {
        number = value.kind == Kind::real ? value.real : static_cast<double>(value.integer);
        return value.kind == Kind::real || value.kind == Kind::integer;
    }
    template <class T, class = std::enable_if_t<std::is_integral_v<T>>>
    static bool read(const Value& value, T& number) {
        number = static_cast<T>(value.integer);
        const bool fits =
            static_cast<std::int64_t>(number) == value.integer && (std::is_signed_v<T> || value.integer >= 0);
        return value.kind == Kind::integer && fits;
    }
    template <class T>
    static bool read(const Value& value, std::optional<T>& maybe) {
        return value.kind == Kind::nil || read(value, maybe.emplace());
    }
    template <class T>
    static bool read(const Value& value, std::vector<T>& list) {
        list.reserve(value.items.size());
        for (const auto& item : value.items) {
            T each{};
            if (!read(item, each)) {
                return false;
            }
            list.push_back(std::move(each));
        }
        return value.kind == Kind::list;
    }
    template <class T, std::size_t Size>
    static bool read(const Value& value, std::array<T, Size>& list) {
        bool good = value.kind == Kind::list && value.items.size() == Size;
        for (std::size_t i = 0; good && i < Size; ++i) {
            good = read(value.items[i], list[i]);
        }
        return good;
    }

    const Value* map_;
    std::string* problem_;
};

}  // namespace sparring::wire

// A client's msgpack values, as the numbers of a column. Nothing about the bytes is taken on trust.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "columns.hpp"
#include "msgpack.hpp"

namespace sparring {

inline msgpack::Item head_of(std::string_view value) { return msgpack::take(value); }
inline std::string_view text_of(const msgpack::Item& item) {
    return item.type == msgpack::Type::kString ? item.bytes : "";
}

// A client's value, short and plain enough to repeat in an error.
std::string describe(const msgpack::Item& item);
std::string describe(double number);

double number_in(std::string_view field, const msgpack::Item& item, bool boolean = false);

// Nothing, if the number is no id: it is not whole, has over 64 bits, or is a float that may have been rounded.
std::optional<Id> id_in(std::string_view field, const msgpack::Item& item);

// Refuses the message for any such number, and for kNobody.
Id somebody_in(std::string_view field, const msgpack::Item& item);

// How many entries a column of ids has.
std::size_t count_ids(std::string_view column);

// The entries of a column of ids that are still to be taken.
struct IdColumn {
    std::string_view name;
    std::string_view rest;
    bool packed = false;
};

// From a list or a bin, with `count` entries.
IdColumn open_ids(const Column& column, std::string_view value, std::size_t count, std::string_view noun);
msgpack::Item take_id(IdColumn& ids);

// Where a column's entries go: the structs that its offset is into, which are `stride` bytes apart.
struct Destination {
    void* first = nullptr;
    std::size_t stride = 0;
    std::size_t count = 0;
    std::string_view noun;  // "bot" or "actor"
};

// Any other column, from a list or a bin. The values are not checked yet.
void read_column(const Destination& to, const Column& column, std::string_view value);

}  // namespace sparring

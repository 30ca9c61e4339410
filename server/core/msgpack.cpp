#include "msgpack.hpp"

#include <algorithm>
#include <array>

#include "state.hpp"
#include "tick.hpp"

namespace sparring::msgpack {
namespace {

// A value's first byte. The wider forms of a type follow its first, each with twice the bytes.
constexpr unsigned kFixMap = 0x80;
constexpr unsigned kFixList = 0x90;
constexpr unsigned kFixString = 0xa0;
constexpr unsigned kNil = 0xc0;
constexpr unsigned kFalse = 0xc2;
constexpr unsigned kTrue = 0xc3;
constexpr unsigned kBin8 = 0xc4;
constexpr unsigned kFloat32 = 0xca;
constexpr unsigned kFloat64 = 0xcb;
constexpr unsigned kUint8 = 0xcc;
constexpr unsigned kInt8 = 0xd0;
constexpr unsigned kString8 = 0xd9;
constexpr unsigned kList16 = 0xdc;
constexpr unsigned kMap16 = 0xde;
constexpr unsigned kNegativeFixInt = 0xe0;

std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
    if (count > rest.size()) {
        throw BadMessage("the frame is not valid msgpack: it is cut short");
    }
    const std::string_view bytes = rest.substr(0, static_cast<std::size_t>(count));
    rest.remove_prefix(bytes.size());
    return bytes;
}

std::uint64_t take_unsigned(std::string_view& rest, unsigned count) {
    std::uint64_t value = 0;
    for (const char byte : take_bytes(rest, count)) {
        value = (value << 8U) | static_cast<unsigned char>(byte);
    }
    return value;
}

Item integer(std::uint64_t value) { return {Type::kInteger, static_cast<double>(value), value, {}}; }

Item signed_integer(std::uint64_t value, unsigned bytes) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * bytes - 1);
    if (value < sign) {
        return integer(value);
    }
    const std::uint64_t magnitude = sign - (value - sign);
    return {Type::kInteger, -static_cast<double>(magnitude), ~magnitude + 1, {}};
}

// The forms whose size or value follows the tag.
Item take_long_form(std::string_view& rest, unsigned tag) {
    const auto among = [tag](unsigned first, unsigned forms) { return tag >= first && tag < first + forms; };
    if (tag == kFloat32) {
        return {Type::kFloat, bit_cast<float>(static_cast<std::uint32_t>(take_unsigned(rest, 4))), 0, {}};
    }
    if (among(kUint8, 4)) {
        return integer(take_unsigned(rest, 1U << (tag - kUint8)));
    }
    if (among(kInt8, 4)) {
        const unsigned bytes = 1U << (tag - kInt8);
        return signed_integer(take_unsigned(rest, bytes), bytes);
    }
    if (among(kBin8, 3)) {
        return {Type::kBin, 0, 0, take_bytes(rest, take_unsigned(rest, 1U << (tag - kBin8)))};
    }
    if (among(kString8, 3)) {
        return {Type::kString, 0, 0, take_bytes(rest, take_unsigned(rest, 1U << (tag - kString8)))};
    }
    if (among(kList16, 2)) {
        return {Type::kList, 0, take_unsigned(rest, 2U << (tag - kList16)), {}};
    }
    if (among(kMap16, 2)) {
        return {Type::kMap, 0, take_unsigned(rest, 2U << (tag - kMap16)), {}};
    }
    throw BadMessage("the frame is not valid msgpack: it has a bad byte, or an ext type, which the protocol lacks");
}

void put(Writer& writer, std::uint64_t tag, std::uint64_t value = 0, unsigned bytes = 0) {
    char* const at = writer.at;
    at[0] = static_cast<char>(tag);
    for (unsigned place = 0; place < bytes; ++place) {
        at[bytes - place] = static_cast<char>((value >> (8 * place)) & 0xffU);
    }
    writer.at += 1 + bytes;
}

// In the first form that is wide enough, from the one with this tag and so many bytes.
void put_shortest(Writer& writer, unsigned tag, unsigned bytes, std::uint64_t value) {
    while (bytes < 8 && value >> (8 * bytes) != 0) {
        bytes *= 2;
        ++tag;
    }
    put(writer, tag, value, bytes);
}

void put_negative(Writer& writer, std::uint64_t bits) {
    unsigned form = 0;
    while (~bits >> ((8U << form) - 1) != 0) {
        ++form;
    }
    put(writer, kInt8 + form, bits, 1U << form);
}

}  // namespace

std::string_view name_of(Type type) {
    constexpr std::array kNames{"null", "a boolean", "a number", "a number", "a string", "a bin", "a list", "a map"};
    return kNames.at(static_cast<std::size_t>(type));
}

Item take(std::string_view& rest) {
    const auto tag = static_cast<unsigned>(take_unsigned(rest, 1));
    if (tag == kFloat64) {
        return {Type::kFloat, bit_cast<double>(take_unsigned(rest, 8)), 0, {}};
    }
    if (tag < kFixMap || tag >= kNegativeFixInt) {
        return signed_integer(tag, 1);
    }
    if (tag < kFixList) {
        return {Type::kMap, 0, tag - kFixMap, {}};
    }
    if (tag < kFixString) {
        return {Type::kList, 0, tag - kFixList, {}};
    }
    if (tag < kNil) {
        return {Type::kString, 0, 0, take_bytes(rest, tag - kFixString)};
    }
    if (tag == kFalse || tag == kTrue) {
        return {Type::kBoolean, tag == kTrue ? 1.0 : 0.0, 0, {}};
    }
    return tag == kNil ? Item{} : take_long_form(rest, tag);
}

// Each item takes at least a byte, so the work is bounded by the message's length whatever its sizes claim.
std::string_view take_value(std::string_view& rest) {
    const std::string_view start = rest;
    for (std::uint64_t items = 1; items > 0; --items) {
        const Item item = take(rest);
        if (item.type == Type::kList || item.type == Type::kMap) {
            items += item.type == Type::kMap ? 2 * item.size : item.size;
        }
    }
    return start.substr(0, start.size() - rest.size());
}

void Writer::raw(std::string_view bytes) { at = std::copy(bytes.begin(), bytes.end(), at); }

void Writer::boolean(bool value) { put(*this, value ? kTrue : kFalse); }

void Writer::integer(std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    if (value >= -32 && value < kFixMap) {
        put(*this, bits & 0xffU);
    } else {
        value < 0 ? put_negative(*this, bits) : put_shortest(*this, kUint8, 1, bits);
    }
}

void Writer::number(double value) { put(*this, kFloat64, bit_cast<std::uint64_t>(value), 8); }

void Writer::string(std::string_view text) {
    text.size() < 32 ? put(*this, kFixString + text.size()) : put_shortest(*this, kString8, 1, text.size());
    raw(text);
}

void Writer::bin_head(std::size_t bytes) { put_shortest(*this, kBin8, 1, bytes); }

void Writer::list_head(std::size_t entries) {
    entries < 16 ? put(*this, kFixList + entries) : put_shortest(*this, kList16, 2, entries);
}

void Writer::map_head(std::size_t entries) {
    entries < 16 ? put(*this, kFixMap + entries) : put_shortest(*this, kMap16, 2, entries);
}

}  // namespace sparring::msgpack

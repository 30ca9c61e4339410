#include "websocket.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>

namespace sparring_c {
namespace {

constexpr unsigned binary = 2, closing = 8, ping = 9, pong = 10, last_fragment = 0x80, masked = 0x80;
constexpr std::size_t max_response_bytes = 16384, max_message_bytes = std::size_t{64} << 20U;

std::uint64_t read_number(std::string_view bytes) {
    std::uint64_t number = 0;
    for (const char part : bytes) {
        number = number << 8U | static_cast<unsigned char>(part);
    }
    return number;
}

void write_number(std::string& bytes, std::uint64_t number, unsigned width) {
    for (; width > 0; --width) {
        bytes.push_back(static_cast<char>(number >> (8 * (width - 1))));
    }
}

bool is_port(const std::string& text) {
    const bool digits = !text.empty() && text.size() <= 5 && text.find_first_not_of("0123456789") == std::string::npos;
    return digits && std::stoi(text) >= 1 && std::stoi(text) <= 65535;
}

// Another program's words, made fit for a fault's message.
std::string printable(std::string_view words) {
    std::string text(words.substr(0, 120));
    std::replace_if(text.begin(), text.end(), [](char each) { return each < ' ' || each > '~'; }, '?');
    return text;
}

}  // namespace

Address read_address(const std::string& url) {
    if (url.rfind("wss://", 0) == 0) {
        throw std::invalid_argument(
            "url: this library has no TLS, so give it a ws:// address, such as a local proxy's");
    }
    const bool plain = std::all_of(url.begin(), url.end(), [](char each) { return each > ' ' && each <= '~'; });
    const auto address = detail::split_url(url);
    if (plain && address && !address->host.empty() && is_port(address->port)) {
        return *address;
    }
    throw std::invalid_argument("url: " + printable(url) + " is not like ws://host:port/v1/play");
}

WebSocket::WebSocket(Address address) : address_(std::move(address)), tcp_(address_.host, address_.port) {}

void WebSocket::open(const std::string& /*url*/) {
    // Sixteen random bytes in base 64, whose last digit has only two bits.
    const std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string key;
    while (key.size() < 21) {
        key += digits[random_() % 64];
    }
    key += digits[random_() % 4 * 16];
    unsent_ =
        "GET " + address_.path + " HTTP/1.1\r\nHost: " + address_.authority +
        "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " + key +
        "==\r\n\r\n";
    stage_ = Stage::upgrading;
    tcp_.open();
}

void WebSocket::send(std::string message) { send_frame(binary, message); }

std::optional<Transport::Event> WebSocket::poll() {
    if (stage_ == Stage::closed) {
        return std::nullopt;
    }
    tcp_.advance();
    flush();
    do {
        if (auto event = stage_ == Stage::upgrading ? take_upgrade() : take_frames()) {
            return event;
        }
    } while (tcp_.state() == Tcp::State::connected && tcp_.read(unread_));
    if (tcp_.state() == Tcp::State::closed) {
        return fail(tcp_.failure());
    }
    return std::nullopt;
}

void WebSocket::close() {
    if (stage_ == Stage::open) {
        send_frame(closing, "\x03\xe8");  // code 1000
    }
    stage_ = Stage::closed;
    tcp_.close();
    unsent_.clear();
    unread_.clear();
    message_.clear();
}

void WebSocket::await_event(double wait_s) { tcp_.wait(wait_s, !unsent_.empty()); }

// The status is enough: whatever is not a Sparring server fails at its first message.
std::optional<Transport::Event> WebSocket::take_upgrade() {
    const auto end = unread_.find("\r\n\r\n");
    if (end == std::string::npos && unread_.size() <= max_response_bytes) {
        return std::nullopt;
    }
    if (end == std::string::npos || unread_.rfind("HTTP/1.1 101", 0) != 0) {
        return fail("no websocket there: " + printable(unread_.substr(0, unread_.find('\r'))));
    }
    unread_.erase(0, end + 4);
    stage_ = Stage::open;
    return Event{Event::Kind::opened, {}};
}

std::optional<Transport::Event> WebSocket::take_frames() {
    while (unread_.size() >= 2) {
        const std::string_view bytes = unread_;
        const auto first_byte = static_cast<unsigned char>(bytes[0]);
        std::uint64_t size = static_cast<unsigned char>(bytes[1]);
        if (size >= masked || (first_byte & 0x70U) != 0) {
            return fail("the server sent a malformed websocket frame");
        }
        std::size_t start = 2;
        if (size >= 126) {
            start = size == 126 ? 4 : 10;
            if (bytes.size() < start) {
                break;
            }
            size = read_number(bytes.substr(2, start - 2));
        }
        if (size > max_message_bytes - message_.size()) {
            return fail("the server sent a message of over 64 MiB");
        }
        if (bytes.size() - start < size) {
            break;
        }
        auto event = take_frame(first_byte, bytes.substr(start, static_cast<std::size_t>(size)));
        unread_.erase(0, start + static_cast<std::size_t>(size));
        if (event) {
            return event;
        }
    }
    return std::nullopt;
}

std::optional<Transport::Event> WebSocket::take_frame(unsigned first_byte, std::string_view payload) {
    const unsigned opcode = first_byte & 0x0fU;
    if (opcode == closing) {
        return fail("closed with code " +
                    std::to_string(payload.size() < 2 ? 1005 : read_number(payload.substr(0, 2))));
    }
    if (opcode == ping) {
        send_frame(pong, payload);
    } else if (opcode <= binary) {
        message_.append(payload);
        if ((first_byte & last_fragment) != 0) {
            return Event{Event::Kind::message, std::exchange(message_, {})};
        }
    } else if (opcode != pong) {
        return fail("the server sent a malformed websocket frame");
    }
    return std::nullopt;
}

Transport::Event WebSocket::fail(std::string reason) {
    close();
    return {Event::Kind::closed, std::move(reason)};
}

void WebSocket::send_frame(unsigned opcode, std::string_view payload) {
    write_number(unsent_, last_fragment | opcode, 1);
    if (payload.size() < 126) {
        write_number(unsent_, masked | payload.size(), 1);
    } else {
        const bool small = payload.size() <= UINT16_MAX;
        write_number(unsent_, masked | (small ? 126U : 127U), 1);
        write_number(unsent_, payload.size(), small ? 2 : 8);
    }
    const auto mask_at = unsent_.size();
    write_number(unsent_, random_(), 4);
    for (std::size_t i = 0; i < payload.size(); ++i) {
        const auto mask = static_cast<unsigned char>(unsent_[mask_at + i % 4]);
        unsent_.push_back(static_cast<char>(static_cast<unsigned char>(payload[i]) ^ mask));
    }
    flush();
}

void WebSocket::flush() {
    if (tcp_.state() == Tcp::State::connected) {
        unsent_.erase(0, tcp_.write(unsent_));
    }
}

}  // namespace sparring_c

// A transport for one ws:// address, which needs nothing but the system's sockets.
#pragma once

#include "sdk.hpp"

#include <cstdint>
#include <optional>
#include <random>
#include <sparring/address.hpp>
#include <sparring/transport.hpp>
#include <string>
#include <string_view>

#include "tcp.hpp"

namespace sparring_c {

using detail::Address;

// Throws std::invalid_argument.
Address read_address(const std::string& url);

class WebSocket final : public Transport {
public:
    explicit WebSocket(Address address);

    void open(const std::string& url) override;
    void send(std::string message) override;
    std::optional<Event> poll() override;
    void close() override;
    void await_event(double wait_s) override;

private:
    enum class Stage : std::uint8_t { closed, upgrading, open };

    std::optional<Event> take_upgrade();
    std::optional<Event> take_frames();
    std::optional<Event> take_frame(unsigned first_byte, std::string_view payload);
    Event fail(std::string reason);
    void send_frame(unsigned opcode, std::string_view payload);
    void flush();

    Address address_;
    Tcp tcp_;
    Stage stage_ = Stage::closed;
    std::string unsent_, unread_, message_;
    std::mt19937 random_{std::random_device()()};
};

}  // namespace sparring_c

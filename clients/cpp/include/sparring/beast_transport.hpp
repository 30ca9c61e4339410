// A transport on Boost.Beast, for ws:// addresses. Its socket is served from the game's own calls.
#pragma once

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "address.hpp"
#include "transport.hpp"

namespace sparring {

class BeastTransport final : public Transport {
public:
    void open(const std::string& url) override {
        connection_ = std::make_shared<Connection>(io_);
        connection_->open(url);
    }

    void send(std::string message) override {
        connection_->unsent.push_back(std::move(message));
        if (connection_->unsent.size() == 1) connection_->write();
        run_ready_handlers();
    }

    std::optional<Event> poll() override {
        run_ready_handlers();
        if (!connection_ || connection_->events.empty()) return std::nullopt;
        auto event = std::move(connection_->events.front());
        connection_->events.pop_front();
        return event;
    }

    void close() override {
        if (connection_) std::exchange(connection_, nullptr)->close();
    }

private:
    using Tcp = boost::asio::ip::tcp;
    using Error = boost::system::error_code;

    // Its handlers share it, so that it outlives `close` until they have all been cancelled.
    struct Connection : std::enable_shared_from_this<Connection> {
        explicit Connection(boost::asio::io_context& io) : resolver(io), socket(io) {}

        void open(const std::string& url) {
            const auto address = detail::split_url(url);
            if (!address) {
                return events.push_back(
                    {Event::Kind::closed, "BeastTransport needs an address like ws://host:port/v1/play"});
            }
            authority = address->authority;
            path = address->path;
            resolver.async_resolve(address->host, address->port,
                                   [self = shared_from_this()](Error error, const Tcp::resolver::results_type& found) {
                                       if (self->survives(error)) self->connect(found);
                                   });
        }

        void connect(const Tcp::resolver::results_type& endpoints) {
            boost::asio::async_connect(socket.next_layer(), endpoints,
                                       [self = shared_from_this()](Error error, const Tcp::endpoint&) {
                                           if (self->survives(error)) self->handshake();
                                       });
        }

        void handshake() {
            Error ignored;
            socket.next_layer().set_option(Tcp::no_delay(true), ignored);
            socket.binary(true);
            socket.auto_fragment(false);
            socket.async_handshake(authority, path, [self = shared_from_this()](Error error) {
                if (!self->survives(error)) return;
                self->events.push_back({Event::Kind::opened, {}});
                self->read();
            });
        }

        void read() {
            socket.async_read(incoming, [self = shared_from_this()](Error error, std::size_t size) {
                if (!self->survives(error)) return;
                self->events.push_back({Event::Kind::message, boost::beast::buffers_to_string(self->incoming.data())});
                self->incoming.consume(size);
                self->read();
            });
        }

        void write() {
            socket.async_write(boost::asio::buffer(unsent.front()),
                               [self = shared_from_this()](Error error, std::size_t) {
                                   if (!self->survives(error)) return;
                                   self->unsent.pop_front();
                                   if (!self->unsent.empty()) self->write();
                               });
        }

        bool survives(Error error) {
            if (error && !closed) {
                const auto code = socket.reason().code;
                events.push_back(
                    {Event::Kind::closed, code ? "closed with code " + std::to_string(code) : error.message()});
                close();
            }
            return !closed;
        }

        void close() {
            closed = true;
            Error ignored;
            resolver.cancel();
            socket.next_layer().close(ignored);
        }

        Tcp::resolver resolver;
        boost::beast::websocket::stream<Tcp::socket, /*deflateSupported=*/false> socket;
        boost::beast::flat_buffer incoming;
        std::string authority, path;
        std::deque<std::string> unsent;
        std::deque<Event> events;
        bool closed = false;
    };

    void run_ready_handlers() {
        io_.restart();
        io_.poll();
    }

    boost::asio::io_context io_;
    std::shared_ptr<Connection> connection_;
};

}  // namespace sparring

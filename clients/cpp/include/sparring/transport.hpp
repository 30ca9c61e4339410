// The client's view of a websocket. Implement it to use an engine's own.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>

namespace sparring {

// Every call comes from the game's thread, and none but `await_event` may block.
class Transport {
public:
    struct Event {
        enum class Kind { opened, message, closed } kind;
        std::string data;  // a whole binary message, or why the socket closed or never opened
    };

    virtual ~Transport() = default;

    // Start a new connection. The last one has been closed.
    virtual void open(const std::string& url) = 0;
    // Queue one binary message. Only called between an `opened` event and `close`.
    virtual void send(std::string message) = 0;
    // The oldest event not yet returned.
    virtual std::optional<Event> poll() = 0;
    // Drop the connection, along with its unsent messages and its events.
    virtual void close() = 0;
    // Only for the client's calls that wait: return within about `wait_s`, or sooner if there may be an event.
    virtual void await_event(double /*wait_s*/) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
};

}  // namespace sparring

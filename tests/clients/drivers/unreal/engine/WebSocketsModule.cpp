// The engine's websocket, over the C library's. Its thread wakes by the game's clock, and each reply is waited for,
// so a busy machine does not change what a test sees.
#include "websocket.hpp"

#include <deque>
#include <thread>

#include "Misc/ConfigCacheIni.h"
#include "WebSocketsModule.h"

namespace {

class FTestWebSocket final : public IWebSocket {
public:
    explicit FTestWebSocket(const std::string& Url) : Wire(sparring_c::read_address(Url)) {}

    void Connect() override {
        Wire.open("");
        Stage = EStage::Connecting;
    }
    void Close() override {
        Wire.close();
        Stage = EStage::Closed;
    }
    void Send(const void* Data, SIZE_T Size, bool bIsBinary) override {
        check(bIsBinary);
        Unsent.emplace_back(static_cast<const char*>(Data), Size);
    }

    // Sends at most one message, and says whether that was a tick.
    bool Wake() {
        bool bTick = false;
        if (Stage == EStage::Open && !Unsent.empty()) {
            bTick = Unsent.front().find("\xa4type\xa4tick") != std::string::npos;
            bAwaitsReply = Unsent.front().find("\xa4type\xa6replay") == std::string::npos;
            Wire.send(std::move(Unsent.front()));
            Unsent.pop_front();
        }
        while (Stage == EStage::Connecting || (Stage == EStage::Open && bAwaitsReply)) {
            if (const auto Event = Wire.poll()) {
                Raise(*Event);
            } else {
                Wire.await_event(0.01);
            }
        }
        return bTick;
    }

    bool IsOpen() const { return Stage == EStage::Open; }

private:
    enum class EStage : uint8 { Connecting, Open, Closed };

    void Raise(const sparring::Transport::Event& Event) {
        using Kind = sparring::Transport::Event::Kind;
        if (Event.kind == Kind::opened) {
            Stage = EStage::Open;
            OnConnected().Broadcast();
        } else if (Event.kind == Kind::message) {
            bAwaitsReply = false;
            const SIZE_T Half = Event.data.size() / 2;
            OnBinaryMessage().Broadcast(Event.data.data(), Half, false);
            OnBinaryMessage().Broadcast(&Event.data[Half], Event.data.size() - Half, true);
        } else if (std::exchange(Stage, EStage::Closed) == EStage::Open) {
            OnClosed().Broadcast(1006, UTF8_TO_TCHAR(Event.data.c_str()), false);
        } else {
            OnConnectionError().Broadcast(UTF8_TO_TCHAR(Event.data.c_str()));
        }
    }

    sparring_c::WebSocket Wire;
    std::deque<std::string> Unsent;
    EStage Stage = EStage::Closed;
    bool bAwaitsReply = false;
};

}  // namespace

TSharedRef<IWebSocket> FWebSocketsModule::CreateWebSocket(const FString& Url) {
    return {Sockets.emplace_back(std::make_shared<FTestWebSocket>(TCHAR_TO_UTF8(*Url)))};
}

void FWebSocketsModule::TestTick(float DeltaTime) {
    if (Sockets.empty()) {
        return;
    }
    auto& Socket = static_cast<FTestWebSocket&>(*Sockets.back());
    double WakeSeconds = 1.0 / 30;
    GConfig->GetDouble(TEXT("WebSockets.LibWebSockets"), TEXT("ThreadTargetFrameTimeInSeconds"), WakeSeconds,
                       GEngineIni);
    WakesOwed += DeltaTime / WakeSeconds;
    while (WakesOwed >= 1) {
        WakesOwed -= 1;
        TestTicksSent += Socket.Wake() ? 1 : 0;
    }
    // The client waits between attempts by the real clock.
    if (!Socket.IsOpen()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

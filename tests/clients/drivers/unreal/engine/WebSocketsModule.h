#pragma once

#include "IWebSocket.h"
#include "Modules/ModuleManager.h"

class FWebSocketsModule : public IModuleInterface {
public:
    TSharedRef<IWebSocket> CreateWebSocket(const FString& Url);

    // What happens between two frames: messages are sent, and events are raised on the game's thread.
    void TestTick(float DeltaTime);

    int32 TestTicksSent = 0;

private:
    std::vector<std::shared_ptr<IWebSocket>> Sockets;
    double WakesOwed = 0;
};

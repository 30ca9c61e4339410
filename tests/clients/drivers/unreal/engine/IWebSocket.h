#pragma once

#include "CoreMinimal.h"

class IWebSocket {
public:
    virtual ~IWebSocket() = default;
    virtual void Connect() = 0;
    virtual void Close() = 0;
    virtual void Send(const void* Data, SIZE_T Size, bool bIsBinary) = 0;
    auto& OnConnected() { return Connected; }
    auto& OnConnectionError() { return ConnectionError; }
    auto& OnClosed() { return Closed; }
    auto& OnBinaryMessage() { return BinaryMessage; }

private:
    TMulticastDelegate<> Connected;
    TMulticastDelegate<const FString&> ConnectionError;
    TMulticastDelegate<int32, const FString&, bool> Closed;
    TMulticastDelegate<const void*, SIZE_T, bool> BinaryMessage;
};

// A transport on Unreal Engine 5's WebSockets module. It has not been compiled or run in Unreal.
#pragma once

#include "CoreMinimal.h"
#include "IWebSocket.h"
#include "WebSocketsModule.h"

THIRD_PARTY_INCLUDES_START
#include <deque>
#include <sparring/client.hpp>
THIRD_PARTY_INCLUDES_END

class FSparringTransport final : public sparring::Transport
{
public:
	void open(const std::string& Url) override
	{
		Socket = FModuleManager::LoadModuleChecked<FWebSocketsModule>(TEXT("WebSockets")).CreateWebSocket(UTF8_TO_TCHAR(Url.c_str()));
		Socket->OnConnected().AddLambda([this] { Events.push_back({Event::Kind::opened, {}}); });
		Socket->OnConnectionError().AddLambda([this](const FString& Error) { Closed(Error); });
		Socket->OnClosed().AddLambda([this](int32 Code, const FString& Reason, bool)
		{
			Closed(FString::Printf(TEXT("closed with code %d %s"), Code, *Reason));
		});
		// OnRawMessage counts the bytes left in a fragment, not in the message, so it cannot say where one ends.
		Socket->OnBinaryMessage().AddLambda([this](const void* Data, SIZE_T Size, bool bIsLastFragment)
		{
			Incoming.append(static_cast<const char*>(Data), Size);
			if (bIsLastFragment)
			{
				Events.push_back({Event::Kind::message, std::exchange(Incoming, {})});
			}
		});
		Socket->Connect();
	}

	void send(std::string Message) override { Socket->Send(Message.data(), Message.size(), /*bIsBinary=*/true); }

	std::optional<Event> poll() override
	{
		if (Events.empty())
		{
			return std::nullopt;
		}
		Event Oldest = std::move(Events.front());
		Events.pop_front();
		return Oldest;
	}

	void close() override
	{
		if (Socket)
		{
			Socket->OnConnected().Clear();
			Socket->OnConnectionError().Clear();
			Socket->OnClosed().Clear();
			Socket->OnBinaryMessage().Clear();
			Socket->Close();
			Socket.Reset();
		}
		Events.clear();
		Incoming.clear();
	}

private:
	void Closed(const FString& Reason) { Events.push_back({Event::Kind::closed, TCHAR_TO_UTF8(*Reason)}); }

	TSharedPtr<IWebSocket> Socket;
	std::deque<Event> Events;
	std::string Incoming;
};

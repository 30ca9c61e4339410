// A transport on Unreal Engine 5's WebSockets module. It has not been compiled or run in Unreal.
//
// To use the C++ client without the plugin:
// 1. Copy clients/cpp/include/sparring to your module's ThirdParty folder, and this file to its sources.
// 2. In its Build.cs, add "WebSockets" to PrivateDependencyModuleNames, and ThirdParty to PublicSystemIncludePaths.
// 3. In DefaultEngine.ini, set ThreadTargetFrameTimeInSeconds=0.002 under [WebSockets.LibWebSockets].
// 4. On the game server, make one sparring::Client with engine = "unreal" and std::make_unique<FSparringTransport>().
// 5. Each frame, give `step` the control rotation's Yaw and Pitch, the pawn's view location as `eye`, and the world's
//    time. Apply a served action with SetControlRotation(FRotator(action.pitch, action.yaw, 0)), and keep the AI
//    controller's own focus from overwriting it.
// 6. If you record people, end a match by calling `update` each frame until `awaits_recording` is false. The engine
//    hands over replies between frames, so `close` would wait for them in vain.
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

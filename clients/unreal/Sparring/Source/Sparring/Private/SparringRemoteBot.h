#pragma once

#include "CoreMinimal.h"
#include "SparringSdk.h"

class AActor;
class APawn;
class FSparringScene;
class USparringBotComponent;

// What the server has been told about one bot, and what it has yet to be told.
class FSparringRemoteBot {
public:
    // Whether the server's actions are for the present pawn.
    bool IsSpawned() const { return Stage == EStage::Spawned; }

    void Order(std::optional<sparring::Goal> NewGoal);
    void Roam();
    void Hear(sparring::Id Source);
    void Hurt(sparring::Id Attacker) { HurtBy = Attacker; }
    void LosePawn();
    // The server does not know the bot. False if it has said so already.
    bool Refuse();

    // Spawns the bot if need be, and sends the controls and the order if they have changed.
    void SendChanges(sparring::Client& Client, const USparringBotComponent& Bot, const APawn& Pawn, int32 Team);
    sparring::BotState TakeState(const FSparringScene& Scene, const USparringBotComponent& Bot, const APawn& Pawn,
                                 int32 Team, const AActor* Target);
    // True once for each order.
    bool TakeArrival(const sparring::Client& Client, sparring::Id Id);
    void Despawn(sparring::Client& Client, sparring::Id Id);

private:
    enum class EStage : uint8 { Absent, Spawned, PawnLost };

    void SendOrder(sparring::Client& Client, sparring::Id Id, const APawn& Pawn);

    EStage Stage = EStage::Absent;
    bool bRefused = false;
    std::string SentControls;
    std::optional<sparring::Goal> Goal;
    bool bRoams = false;
    bool bOrderSent = true;
    bool bArrived = false;
    TArray<sparring::Id> Heard;
    sparring::Id HurtBy = -1;
};

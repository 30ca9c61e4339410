#pragma once

#include "CoreMinimal.h"
#include "Subsystems/WorldSubsystem.h"

#include "SparringSubsystem.generated.h"

class AActor;
class AController;
class USparringBotComponent;

namespace sparring {
class Client;
}

/** A world's match on the Sparring server. It sends one tick for all of the bots, after the frame's physics. */
UCLASS()
class SPARRING_API USparringSubsystem : public UTickableWorldSubsystem {
    GENERATED_BODY()

public:
    UFUNCTION(BlueprintPure, Category = "Sparring")
    bool IsConnected() const;

    /** Lets the bots within Range hear a pawn or its controller, as when it fires or lands. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void ReportNoise(AActor* Source, float Range = 3000);

    /** Gives a pawn or a controller a team, in a game without IGenericTeamAgentInterface. Negative takes it away. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void SetTeam(AActor* Member, int32 Team);

    /** The first of a bot's Controls.Team, its pawn's team and the controller's, or -1 for none. */
    UFUNCTION(BlueprintPure, Category = "Sparring")
    int32 GetTeam(const AController* Controller) const;

    /** For blocks, links, items, routes and more: see SparringSdk.h. Null on a network client, or after play. */
    sparring::Client* GetClient();

    void Deinitialize() override;
    void Tick(float DeltaTime) override;
    TStatId GetStatId() const override;

protected:
    bool DoesSupportWorldType(EWorldType::Type WorldType) const override;

private:
    friend class USparringBotComponent;

    void Add(USparringBotComponent& Bot);
    void Remove(USparringBotComponent& Bot);
    USparringBotComponent* FindBot(int32 Id) const;
    void Step();
    void ReportFaults();

    TSharedPtr<sparring::Client> Client;
    TArray<TWeakObjectPtr<USparringBotComponent>> Bots;
    TMap<TWeakObjectPtr<const AActor>, int32> Teams;
    int64 NextTick = 0;
    double TickSeconds = 0;
    double NowSeconds = 0;
    double NextTickSeconds = 0;

    // The faults that are not logged again until RepeatFaultsSeconds.
    TArray<FString> LoggedFaults;
    double RepeatFaultsSeconds = 0;
};

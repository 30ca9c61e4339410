#pragma once

#include "CoreMinimal.h"
#include "SparringSdk.h"

class AActor;
class APawn;
class USparringSubsystem;
class UWorld;

// Who can be fought in one tick, and who sees whom. Its pointers do not outlast the frame.
class FSparringScene {
public:
    explicit FSparringScene(const USparringSubsystem& Subsystem);

    // A pawn goes by its controller's id, so that a bot and its body are one to the server.
    static sparring::Id IdOf(const AActor& Actor);
    static double HeightOf(const AActor& Actor);

    const std::vector<sparring::ActorState>& GetActors() const { return Actors; }
    APawn* FindPawn(sparring::Id Id) const;
    bool HasClearLine(const APawn& Viewer, const AActor& Other) const;
    // Friends are left out, since the server knows where they are.
    std::vector<sparring::Id> EnemiesInSight(const APawn& Viewer, int32 Team, double Range) const;

private:
    UWorld* World;
    std::vector<sparring::ActorState> Actors;
    std::vector<APawn*> Pawns;  // one for each of Actors
};

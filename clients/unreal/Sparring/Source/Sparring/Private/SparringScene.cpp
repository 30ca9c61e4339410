#include "SparringScene.h"

#include "CollisionQueryParams.h"
#include "Engine/World.h"
#include "GameFramework/Controller.h"
#include "GameFramework/Pawn.h"
#include "SparringConversions.h"
#include "SparringSettings.h"
#include "SparringSubsystem.h"

FSparringScene::FSparringScene(const USparringSubsystem& Subsystem) : World(Subsystem.GetWorld()) {
    const FName IgnoreTag(TEXT("SparringIgnore"));
    for (FConstControllerIterator Each = World->GetControllerIterator(); Each; ++Each) {
        const AController* Controller = Each->Get();
        if (Controller == nullptr) {
            continue;
        }
        APawn* Pawn = Controller->GetPawn();
        if (!IsValid(Pawn) || !Pawn->CanBeDamaged() || Pawn->ActorHasTag(IgnoreTag)) {
            continue;
        }
        sparring::ActorState Actor;
        Actor.id = IdOf(*Controller);
        Actor.position = SparringConversions::ToSdk(Pawn->GetActorLocation());
        Actor.team = Subsystem.GetTeam(Controller);
        Actor.height = HeightOf(*Pawn);
        Actors.push_back(Actor);
        Pawns.push_back(Pawn);
    }
}

sparring::Id FSparringScene::IdOf(const AActor& Actor) {
    const APawn* Pawn = Cast<APawn>(&Actor);
    if (Pawn != nullptr && Pawn->GetController() != nullptr) {
        return static_cast<sparring::Id>(Pawn->GetController()->GetUniqueID());
    }
    return static_cast<sparring::Id>(Actor.GetUniqueID());
}

double FSparringScene::HeightOf(const AActor& Actor) {
    constexpr double WithoutCollision = 175;
    const double Height = 2 * Actor.GetSimpleCollisionHalfHeight();
    return Height > 0 ? Height : WithoutCollision;
}

APawn* FSparringScene::FindPawn(sparring::Id Id) const {
    for (std::size_t Row = 0; Row < Actors.size(); ++Row) {
        if (Actors[Row].id == Id) {
            return Pawns[Row];
        }
    }
    return nullptr;
}

bool FSparringScene::HasClearLine(const APawn& Viewer, const AActor& Other) const {
    FCollisionQueryParams Params(SCENE_QUERY_STAT(SparringSight), true, &Viewer);
    Params.AddIgnoredActor(&Other);
    return !World->LineTraceTestByChannel(Viewer.GetPawnViewLocation(), Other.GetActorLocation(),
                                          GetDefault<USparringSettings>()->SightChannel, Params);
}

std::vector<sparring::Id> FSparringScene::EnemiesInSight(const APawn& Viewer, int32 Team, double Range) const {
    std::vector<sparring::Id> Seen;
    for (std::size_t Row = 0; Row < Actors.size(); ++Row) {
        const APawn* Other = Pawns[Row];
        const bool bEnemy = Other != &Viewer && (Team < 0 || Actors[Row].team != Team);
        if (bEnemy && FVector::Dist(Viewer.GetActorLocation(), Other->GetActorLocation()) <= Range &&
            HasClearLine(Viewer, *Other)) {
            Seen.push_back(Actors[Row].id);
        }
    }
    return Seen;
}

#include "SparringRemoteBot.h"

#include "GameFramework/Pawn.h"
#include "GameFramework/PawnMovementComponent.h"
#include "SparringBotComponent.h"
#include "SparringConversions.h"
#include "SparringScene.h"

void FSparringRemoteBot::Order(std::optional<sparring::Goal> NewGoal) {
    Goal = std::move(NewGoal);
    bRoams = false;
    bOrderSent = false;
    bArrived = false;
}

void FSparringRemoteBot::Roam() {
    Order(std::nullopt);
    bRoams = true;
}

void FSparringRemoteBot::Hear(sparring::Id Source) { Heard.AddUnique(Source); }

void FSparringRemoteBot::LosePawn() {
    if (Stage == EStage::Spawned) {
        Stage = EStage::PawnLost;
    }
    Order(std::nullopt);
    Heard.Reset();
    HurtBy = -1;
}

bool FSparringRemoteBot::Refuse() { return !std::exchange(bRefused, true); }

void FSparringRemoteBot::SendChanges(sparring::Client& Client, const USparringBotComponent& Bot, const APawn& Pawn,
                                     int32 Team) {
    const sparring::Controls Controls = SparringConversions::ToSdk(Bot.Controls, Team);
    std::string Encoded = Controls.fields().bytes();
    const bool bChanged = Encoded != SentControls;
    SentControls = std::move(Encoded);

    // A bot that was refused, as for a misspelt identity, cannot be configured.
    if (!IsSpawned() || (bChanged && bRefused)) {
        Client.spawn(Bot.GetBotId(), Controls, Bot.Seed < 0 ? std::nullopt : std::make_optional(Bot.Seed));
        Stage = EStage::Spawned;
        bRefused = false;
        bOrderSent = !Goal && !bRoams;
    } else if (bChanged) {
        Client.configure(Bot.GetBotId(), Controls);
    }
    if (!std::exchange(bOrderSent, true)) {
        SendOrder(Client, Bot.GetBotId(), Pawn);
    }
}

void FSparringRemoteBot::SendOrder(sparring::Client& Client, sparring::Id Id, const APawn& Pawn) {
    if (!Goal && !bRoams) {
        Client.stop_navigating(Id);
        return;
    }
    sparring::NavigationOptions Options;
    const UPawnMovementComponent* Movement = Pawn.GetMovementComponent();
    if (Movement != nullptr && Movement->GetMaxSpeed() > 0) {
        Options.speed = FMath::Clamp(Movement->GetMaxSpeed(), 50.0F, 5000.0F);
    }
    if (Goal) {
        Client.navigate(Id, *Goal, Options);
    } else {
        Client.roam(Id, Options);
    }
}

sparring::BotState FSparringRemoteBot::TakeState(const FSparringScene& Scene, const USparringBotComponent& Bot,
                                                 const APawn& Pawn, int32 Team, const AActor* Target) {
    using SparringConversions::ToSdk;
    const FRotator View = Pawn.GetControlRotation();
    sparring::BotState State;
    State.id = Bot.GetBotId();
    State.yaw = View.Yaw;
    State.pitch = View.Pitch;
    State.eye = ToSdk(Pawn.GetPawnViewLocation());
    State.feet = ToSdk(Pawn.GetActorLocation() - FVector(0, 0, Pawn.GetSimpleCollisionHalfHeight()));
    State.health = FMath::Clamp(Bot.Health, 0.0F, 1.0F);
    // Every bot of a tick must have this column, if one does.
    State.target_height = FSparringScene::HeightOf(Target != nullptr ? *Target : Pawn);

    if (Target != nullptr) {
        State.target_id = FSparringScene::IdOf(*Target);
        State.target = ToSdk(Target->GetActorLocation());
        State.visible = Scene.HasClearLine(Pawn, *Target);
    } else if (Bot.bChooseTargets) {
        State.sees = Scene.EnemiesInSight(Pawn, Team, Bot.SightRange);
        // The server takes only the ids of this tick's actors.
        for (const sparring::Id Source : Heard) {
            if (Scene.FindPawn(Source) != nullptr) {
                State.hears.push_back(Source);
            }
        }
        State.hurt_by = Scene.FindPawn(HurtBy) != nullptr ? HurtBy : -1;
    }
    Heard.Reset();
    HurtBy = -1;
    return State;
}

bool FSparringRemoteBot::TakeArrival(const sparring::Client& Client, sparring::Id Id) {
    if (!Goal || !bOrderSent || bArrived) {
        return false;
    }
    const std::optional<sparring::Route> Route = Client.route(Id);
    bArrived = Route && Route->arrived;
    return bArrived;
}

void FSparringRemoteBot::Despawn(sparring::Client& Client, sparring::Id Id) {
    if (std::exchange(Stage, EStage::Absent) != EStage::Absent) {
        Client.despawn(Id);
    }
}

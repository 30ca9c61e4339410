// A world's actors, and the order of the engine's frame.
#pragma once

#include <set>

#include "Engine/World.h"
#include "GameFramework/Controller.h"
#include "SparringSubsystem.h"
#include "WebSocketsModule.h"

class FLevel {
public:
    UWorld World;
    USparringSubsystem Subsystem;

    explicit FLevel(EWorldType::Type WorldType) {
        if (Subsystem.TestInitialize(World, WorldType)) {
            World.TestSubsystem = &Subsystem;
        }
    }

    template <class T>
    T* Spawn(const std::string& Name) {
        T* Actor = Keep<T>();
        Actor->TestName = UTF8_TO_TCHAR(Name.c_str());
        Actor->PrimaryActorTick.TestRun = [Actor](float DeltaTime) {
            if (IsValid(Actor)) {
                Actor->Tick(DeltaTime);
            }
        };
        Ticks.push_back(&Actor->PrimaryActorTick);
        World.TestActors.push_back(Actor);
        if (AController* Controller = Cast<AController>(Actor)) {
            World.TestControllers.emplace_back(Controller);
        }
        return Actor;
    }

    template <class T>
    T* AddComponent(AActor* Owner) {
        T* Component = Keep<T>();
        Component->TestOwner = Owner;
        Component->TestWorld = &World;
        Component->bTestActive = Component->bAutoActivate;
        Component->PrimaryComponentTick.TestRun = [Component](float DeltaTime) {
            if (IsValid(Component) && Component->IsActive() && Component->PrimaryComponentTick.bCanEverTick) {
                Component->TickComponent(DeltaTime, LEVELTICK_All, &Component->PrimaryComponentTick);
            }
        };
        Ticks.push_back(&Component->PrimaryComponentTick);
        Components.push_back(Component);
        Component->BeginPlay();
        return Component;
    }

    void Destroy(AActor* Actor, EEndPlayReason::Type Reason = EEndPlayReason::Destroyed) {
        if (!IsValid(Actor)) {
            return;
        }
        const APawn* Pawn = Cast<APawn>(Actor);
        if (AController* Controller = Pawn != nullptr ? Pawn->GetController() : Cast<AController>(Actor)) {
            Controller->UnPossess();
        }
        for (UActorComponent* Component : Components) {
            if (Component->GetOwner() == Actor) {
                Component->EndPlay(Reason);
                Component->bTestGarbage = true;
            }
        }
        Actor->bTestGarbage = true;
    }

    // Only prerequisites fix the order of ticks, so it is reversed each frame.
    void Frame(float DeltaTime) {
        std::ranges::reverse(Ticks);
        std::set<const FTickFunction*> Done;
        const std::vector<FTickFunction*> Due = Ticks;
        for (const FTickFunction* Function : Due) {
            Run(*Function, DeltaTime, Done);
        }
        if (Subsystem.IsInitialized()) {
            Subsystem.Tick(DeltaTime);
        }
        GetMutableDefault<FWebSocketsModule>()->TestTick(DeltaTime);
    }

private:
    template <class T>
    T* Keep() {
        return static_cast<T*>(Objects.emplace_back(std::make_unique<T>()).get());
    }

    // NOLINTNEXTLINE(misc-no-recursion): prerequisites have their own
    static void Run(const FTickFunction& Function, float DeltaTime, std::set<const FTickFunction*>& Done) {
        if (!Done.insert(&Function).second) {
            return;
        }
        for (const FTickFunction* Earlier : Function.TestPrerequisites) {
            Run(*Earlier, DeltaTime, Done);
        }
        Function.TestRun(DeltaTime);
    }

    std::vector<std::unique_ptr<UObject>> Objects;
    std::vector<UActorComponent*> Components;
    std::vector<FTickFunction*> Ticks;
};

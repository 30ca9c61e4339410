#pragma once

#include "Engine/EngineTypes.h"

class AActor;
class UWorld;

class UActorComponent : public UObject {
public:
    AActor* GetOwner() const { return TestOwner; }
    UWorld* GetWorld() const { return TestWorld; }
    bool IsActive() const { return bTestActive; }
    virtual void BeginPlay() {}
    virtual void EndPlay(const EEndPlayReason::Type /*EndPlayReason*/) {}
    virtual void TickComponent(float /*DeltaTime*/, ELevelTick /*TickType*/,
                               FActorComponentTickFunction* /*ThisTickFunction*/) {}
    void AddTickPrerequisiteActor(AActor* PrerequisiteActor);
    void AddTickPrerequisiteComponent(UActorComponent* Other) {
        PrimaryComponentTick.TestRunAfter(Other->PrimaryComponentTick);
    }
    void RemoveTickPrerequisiteComponent(UActorComponent* Other) {
        std::erase(PrimaryComponentTick.TestPrerequisites, &Other->PrimaryComponentTick);
    }

    FActorComponentTickFunction PrimaryComponentTick;
    bool bAutoActivate = false;

    AActor* TestOwner = nullptr;
    UWorld* TestWorld = nullptr;
    bool bTestActive = false;

protected:
    using Super = UActorComponent;
};

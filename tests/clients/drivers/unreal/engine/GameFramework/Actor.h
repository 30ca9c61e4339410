#pragma once

#include "Components/ActorComponent.h"

class AController;
class UDamageType;

class AActor : public UObject {
public:
    AActor() { PrimaryActorTick.bCanEverTick = true; }
    virtual void Tick(float /*DeltaSeconds*/) {}
    bool HasAuthority() const { return bTestAuthority; }
    bool CanBeDamaged() const { return bTestCanBeDamaged; }
    bool ActorHasTag(const FName& Tag) const { return Tags.Contains(Tag); }
    FVector GetActorLocation() const { return TestLocation; }
    FRotator GetActorRotation() const { return TestRotation; }
    float GetSimpleCollisionHalfHeight() const { return TestHalfHeight; }
    AController* GetInstigatorController() const { return TestInstigator; }
    void AddTickPrerequisiteComponent(UActorComponent* Other) {
        PrimaryActorTick.TestRunAfter(Other->PrimaryComponentTick);
    }
    void RemoveTickPrerequisiteComponent(UActorComponent* Other) {
        std::erase(PrimaryActorTick.TestPrerequisites, &Other->PrimaryComponentTick);
    }

    FTickFunction PrimaryActorTick;
    TArray<FName> Tags;
    TMulticastDelegate<AActor*, float, const UDamageType*, AController*, AActor*> OnTakeAnyDamage;

    FVector TestLocation = FVector::ZeroVector;
    FRotator TestRotation = FRotator::ZeroRotator;
    float TestHalfHeight = 0;
    AController* TestInstigator = nullptr;
    uint8 TestGenericTeam = 255;
    bool bTestAuthority = true;
    bool bTestCanBeDamaged = true;
};

inline void UActorComponent::AddTickPrerequisiteActor(AActor* PrerequisiteActor) {
    PrimaryComponentTick.TestRunAfter(PrerequisiteActor->PrimaryActorTick);
}

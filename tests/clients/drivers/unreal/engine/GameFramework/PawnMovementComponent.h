#pragma once

#include "GameFramework/Pawn.h"

// It walks on level ground, through anything, and has no inertia.
class UPawnMovementComponent : public UActorComponent {
public:
    UPawnMovementComponent() {
        PrimaryComponentTick.bCanEverTick = true;
        bAutoActivate = true;
    }
    float GetMaxSpeed() const { return TestMaxSpeed; }
    void TickComponent(float DeltaTime, ELevelTick /*TickType*/, FActorComponentTickFunction* /*Function*/) override {
        APawn* Pawn = Cast<APawn>(GetOwner());
        const FVector Input = Pawn->ConsumeMovementInputVector().GetClampedToMaxSize(1);
        Pawn->TestLocation = Pawn->TestLocation + Input * (GetMaxSpeed() * DeltaTime);
        TestView = Pawn->GetControlRotation();
    }

    float TestMaxSpeed = 600;
    FRotator TestView = FRotator::ZeroRotator;  // the control rotation that its last tick saw
};

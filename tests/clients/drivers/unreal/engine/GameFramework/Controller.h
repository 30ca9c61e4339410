#pragma once

#include "GameFramework/PawnMovementComponent.h"

class AController : public AActor {
public:
    AController() { TestIsA(this); }
    APawn* GetPawn() const { return Pawn; }
    FRotator GetControlRotation() const { return ControlRotation; }
    void SetControlRotation(const FRotator& NewRotation) { ControlRotation = NewRotation; }
    void StopMovement() { bTestFollowingPath = false; }

    // Taking one pawn while holding another is announced twice, as in the engine.
    void Possess(APawn* InPawn) {
        APawn* Last = Pawn;
        UnPossess();
        Pawn = InPawn;
        Pawn->TestController = this;
        Pawn->PrimaryActorTick.TestRunAfter(PrimaryActorTick);
        Pawn->GetMovementComponent()->AddTickPrerequisiteActor(this);
        SetControlRotation(Pawn->GetActorRotation());
        OnPossessedPawnChanged.Broadcast(Last, Pawn);
    }
    void UnPossess() {
        if (APawn* Last = std::exchange(Pawn, nullptr)) {
            Last->TestController = nullptr;
            OnPossessedPawnChanged.Broadcast(Last, nullptr);
        }
    }

    TMulticastDelegate<APawn*, APawn*> OnPossessedPawnChanged;

    bool bTestFollowingPath = false;

private:
    APawn* Pawn = nullptr;
    FRotator ControlRotation = FRotator::ZeroRotator;
};

inline FRotator APawn::GetControlRotation() const {
    return TestController != nullptr ? TestController->GetControlRotation() : FRotator::ZeroRotator;
}

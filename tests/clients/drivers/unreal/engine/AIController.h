#pragma once

#include "GameFramework/Controller.h"

class UBrainComponent;

class AAIController : public AController {
public:
    AAIController() { TestIsA(this); }
    UBrainComponent* GetBrainComponent() const { return TestBrain; }

    // UpdateControlRotation: the view is the focus's or else the pawn's, and level unless the focus is a pawn.
    void Tick(float DeltaSeconds) override {
        if (GetPawn() != nullptr) {
            const FRotator Level(0, bTestHasFocus ? 180 : GetPawn()->GetActorRotation().Yaw, 0);
            SetControlRotation(Level);
            GetPawn()->FaceRotation(Level, DeltaSeconds);
        }
    }

    UBrainComponent* TestBrain = nullptr;
    bool bTestHasFocus = false;  // on a place far along -X
};

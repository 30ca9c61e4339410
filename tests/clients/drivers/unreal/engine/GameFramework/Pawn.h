#pragma once

#include "GameFramework/Actor.h"

class UPawnMovementComponent;

class APawn : public AActor {
public:
    APawn() { TestIsA(this); }
    AController* GetController() const { return TestController; }
    UPawnMovementComponent* GetMovementComponent() const { return TestMovement; }
    FVector GetPawnViewLocation() const { return GetActorLocation() + FVector(0, 0, BaseEyeHeight); }
    FRotator GetControlRotation() const;
    void AddMovementInput(FVector WorldDirection, float ScaleValue = 1.0F) {
        ControlInputVector = ControlInputVector + WorldDirection * ScaleValue;
    }
    FVector ConsumeMovementInputVector() { return std::exchange(ControlInputVector, FVector::ZeroVector); }
    // As a character's default: only bUseControllerRotationYaw.
    void FaceRotation(FRotator NewControlRotation, float /*DeltaTime*/ = 0) {
        TestRotation.Yaw = NewControlRotation.Yaw;
    }

    float BaseEyeHeight = 64;

    AController* TestController = nullptr;
    UPawnMovementComponent* TestMovement = nullptr;

private:
    FVector ControlInputVector = FVector::ZeroVector;
};

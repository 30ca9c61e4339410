#pragma once

#include "Components/ActorComponent.h"

// It answers as a behavior tree that has been started.
class UBrainComponent : public UActorComponent {
public:
    void PauseLogic(const FString& /*Reason*/) { bIsPaused = true; }
    void ResumeLogic(const FString& /*Reason*/) { bIsPaused = false; }
    bool IsRunning() const { return !bIsPaused; }
    bool IsPaused() const { return bIsPaused; }

private:
    bool bIsPaused = false;
};

#pragma once

#include "GameFramework/Pawn.h"

class ACharacter : public APawn {
public:
    ACharacter() {
        TestIsA(this);
        TestHalfHeight = 88;
    }
    void Jump() { bPressedJump = true; }
    void StopJumping() { bPressedJump = false; }
    void Crouch(bool /*bClientSimulation*/ = false) { bTestWantsToCrouch = true; }
    void UnCrouch(bool /*bClientSimulation*/ = false) { bTestWantsToCrouch = false; }

    bool bPressedJump = false;
    bool bTestWantsToCrouch = false;
};

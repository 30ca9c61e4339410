#pragma once

#include "GameFramework/Actor.h"

struct FGenericTeamId {
    constexpr FGenericTeamId(uint8 InTeamID) noexcept : TeamID(InTeamID) {}
    uint8 GetId() const { return TeamID; }
    static FGenericTeamId GetTeamIdentifier(const AActor* TeamMember) { return TeamMember->TestGenericTeam; }
    static const FGenericTeamId NoTeam;

private:
    uint8 TeamID;
};
inline const FGenericTeamId FGenericTeamId::NoTeam(255);

// The C++ client, for a game that calls USparringSubsystem::GetClient.
#pragma once

#include "CoreMinimal.h"

THIRD_PARTY_INCLUDES_START
#include <sparring/client.hpp>
THIRD_PARTY_INCLUDES_END

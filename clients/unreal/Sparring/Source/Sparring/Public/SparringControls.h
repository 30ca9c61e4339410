#pragma once

#include "CoreMinimal.h"

#include "SparringControls.generated.h"

UENUM(BlueprintType)
enum class ESparringTrigger : uint8 { Hold, Tap, Charge };

UENUM(BlueprintType)
enum class ESparringStance : uint8 { Default, Push, Hold, Retreat };

/** What a bot holds. Lengths are in centimetres. */
USTRUCT(BlueprintType)
struct SPARRING_API FSparringWeapon {
    GENERATED_BODY()

    /** Tap fires once a press, and Charge on release. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    ESparringTrigger Trigger = ESparringTrigger::Hold;

    /** The least time between taps, or from a release to the next charge. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0", ClampMax = "60"))
    float RefireSeconds = 0;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0", ClampMax = "60"))
    float ChargeSeconds = 0;

    /** 0 for a shot that arrives at once. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0"))
    float ProjectileSpeed = 0;

    /** Downward, so 980 for the engine's usual gravity. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0"))
    float ProjectileGravity = 0;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0"))
    float SplashRadius = 0;

    /** 0 for no limit. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0"))
    float Range = 0;
};

/** How a bot plays. */
USTRUCT(BlueprintType)
struct SPARRING_API FSparringControls {
    GENERATED_BODY()

    /** Whose style to play in: high, low, tactical, random, or a player of the model's. Empty for its first. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    FString Identity;

    /** 0 to 1, or negative for the identity's own. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "-1", ClampMax = "1"))
    float Skill = -1;

    /** Negative for the team that the game gives its pawn or controller, if any. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "-1"))
    int32 Team = -1;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    FSparringWeapon Weapon;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    bool bHoldFire = false;

    /** The least time from seeing a target to turning or firing at it. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0", ClampMax = "10"))
    float ReactionSeconds = 0;

    /** The full angle, in degrees. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "1", ClampMax = "360"))
    float FieldOfView = 110;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    ESparringStance Stance = ESparringStance::Default;

    /** One of the server's maps, which keeps the bot off walls and drops. If empty, an order uses the first. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    FString Map;

    /** How much it hurries to a goal: 0 to 1, or negative for the identity's own. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "-1", ClampMax = "1"))
    float Urgency = -1;
};

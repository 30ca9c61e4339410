#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "SparringControls.h"

#include "SparringBotComponent.generated.h"

class AController;
class APawn;
class FSparringRemoteBot;
class UBrainComponent;
class UDamageType;
class USparringSubsystem;

namespace sparring {
struct Action;
}

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FSparringButtonEvent, APawn*, Pawn, bool, bHeld);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(FSparringOwnButtonEvent, APawn*, Pawn, FName, Button, bool, bHeld);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FSparringServedEvent, bool, bIsServed);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FSparringFaultEvent, const FString&, Code, const FString&, Message);
DECLARE_DYNAMIC_MULTICAST_DELEGATE(FSparringArrivedEvent);

/**
 * Add this to an AI controller, and the Sparring server plays its pawn. Deactivate it to take the pawn back, as for a
 * cutscene or a corpse that stays possessed. It acts only with authority, and its properties may change during play.
 */
UCLASS(ClassGroup = AI, meta = (BlueprintSpawnableComponent))
class SPARRING_API USparringBotComponent : public UActorComponent {
    GENERATED_BODY()

public:
    USparringBotComponent();

    /** A change is sent with the next tick. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    FSparringControls Controls;

    /** Fixes the bot's character, from its next pawn on. If negative, one is drawn when play begins. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    int32 Seed = -1;

    /** While it is given no target, it picks one from the damageable pawns that it sees, hears or is hurt by. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    bool bChooseTargets = true;

    /** In centimetres. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring", meta = (ClampMin = "0"))
    float SightRange = 10000;

    /** Moves the pawn, and makes a character jump and, if it Can Crouch, crouch. Off, it only aims and fires. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    bool bMovePawn = true;

    /** Pauses the controller's behavior tree or state tree while the bot is served. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sparring")
    bool bPauseBrain = true;

    /** 0 to 1. Keep it up to date, and the bot retreats when it is hurt. Each new pawn starts at 1. */
    UPROPERTY(BlueprintReadWrite, Transient, Category = "Sparring")
    float Health = 1;

    /** The server has taken the pawn over, or the game's own AI has it back. */
    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringServedEvent OnServedChanged;

    /** A button was pressed or released. All are released when the bot stops being served, or loses its pawn. */
    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringButtonEvent OnFire;

    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringButtonEvent OnAimDownSights;

    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringButtonEvent OnJump;

    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringButtonEvent OnCrouch;

    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringButtonEvent OnSprint;

    /** The same for each of the game's own buttons that the model has learned, such as reload. */
    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringOwnButtonEvent OnOwnButton;

    /** It has reached its goal, for the first time since it was ordered there. */
    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringArrivedEvent OnArrived;

    /** An error about this bot, such as unreachable, stuck or unknown_identity. It also goes to LogSparring. */
    UPROPERTY(BlueprintAssignable, Category = "Sparring")
    FSparringFaultEvent OnFault;

    UFUNCTION(BlueprintPure, Category = "Sparring")
    bool IsServed() const { return bServed; }

    /** Whether it holds fire, aim_down_sights, crouch, jump, sprint or one of the game's own buttons. */
    UFUNCTION(BlueprintPure, Category = "Sparring")
    bool IsButtonHeld(FName Button) const;

    /** Makes it fight this actor, which need not be a pawn. None lets it choose again. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void SetTarget(AActor* NewTarget);

    /** Whom it was told to fight, or else whom it has chosen, if anyone. */
    UFUNCTION(BlueprintPure, Category = "Sparring")
    AActor* GetTarget() const;

    /** Tells it which pawn or controller hurt it. Damage that goes through TakeDamage is reported already. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void ReportDamage(AActor* Attacker);

    /** Needs a map on the server. Each order starts a new search, and ends when the pawn is lost. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void NavigateToLocation(FVector Location);

    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void NavigateToRegion(const FString& Region);

    /** An order to choose its own goals: items, enemies that it has lost, or else anywhere. OnArrived is not called. */
    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void Roam();

    UFUNCTION(BlueprintCallable, Category = "Sparring")
    void StopNavigating();

    /** Its id in the calls of USparringSubsystem::GetClient. */
    int32 GetBotId() const;

    void BeginPlay() override;
    void EndPlay(EEndPlayReason::Type EndPlayReason) override;
    void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* ThisTickFunction) override;

private:
    friend class USparringSubsystem;

    UFUNCTION()
    void HandlePawnChanged(APawn* OldPawn, APawn* NewPawn);

    UFUNCTION()
    void HandleDamage(AActor* Victim, float Damage, const UDamageType* DamageType, AController* InstigatedBy,
                      AActor* DamageCauser);

    AController* GetController() const;
    bool WantsActions() const;
    void TakePawn();
    void LeavePawn();
    void Apply(const sparring::Action& Action, AActor* Chosen);
    void HoldButtons(const sparring::Action& Action);
    void HoldOwnButtons(const sparring::Action& Action);
    void HandBack();
    void EndFrame();
    void ShowView(float DeltaTime);
    void PauseBrain();
    void ResumeBrain();

    TSharedPtr<FSparringRemoteBot> Remote;
    TWeakObjectPtr<USparringSubsystem> Subsystem;
    TWeakObjectPtr<APawn> Body;
    TWeakObjectPtr<AActor> GivenTarget;
    TWeakObjectPtr<AActor> ChosenTarget;
    TWeakObjectPtr<UBrainComponent> PausedBrain;
    FRotator View = FRotator::ZeroRotator;
    FVector MoveInput = FVector::ZeroVector;
    TArray<FName> OwnButtons;
    bool bServed = false;
    bool bFiring = false;
    bool bAiming = false;
    bool bJumping = false;
    bool bCrouching = false;
    bool bSprinting = false;
};

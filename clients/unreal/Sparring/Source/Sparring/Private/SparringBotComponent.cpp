#include "SparringBotComponent.h"

#include "AIController.h"
#include "BrainComponent.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/PawnMovementComponent.h"
#include "SparringConversions.h"
#include "SparringLog.h"
#include "SparringRemoteBot.h"
#include "SparringScene.h"
#include "SparringSubsystem.h"

USparringBotComponent::USparringBotComponent() : Remote(MakeShared<FSparringRemoteBot>()) {
    PrimaryComponentTick.bCanEverTick = true;
    PrimaryComponentTick.TickGroup = TG_PrePhysics;
    bAutoActivate = true;
}

bool USparringBotComponent::IsButtonHeld(FName Button) const {
    const auto Is = [Button](const TCHAR* Name) { return Button == FName(Name); };
    return OwnButtons.Contains(Button) || (bFiring && Is(TEXT("fire"))) || (bAiming && Is(TEXT("aim_down_sights"))) ||
           (bCrouching && Is(TEXT("crouch"))) || (bJumping && Is(TEXT("jump"))) || (bSprinting && Is(TEXT("sprint")));
}

void USparringBotComponent::SetTarget(AActor* NewTarget) { GivenTarget = NewTarget; }

AActor* USparringBotComponent::GetTarget() const {
    return GivenTarget.IsValid() ? GivenTarget.Get() : ChosenTarget.Get();
}

void USparringBotComponent::ReportDamage(AActor* Attacker) {
    if (Attacker != nullptr && WantsActions() && FSparringScene::IdOf(*Attacker) != GetBotId()) {
        Remote->Hurt(FSparringScene::IdOf(*Attacker));
    }
}

void USparringBotComponent::NavigateToLocation(FVector Location) {
    Remote->Order(SparringConversions::ToSdk(Location));
}

void USparringBotComponent::NavigateToRegion(const FString& Region) {
    Remote->Order(SparringConversions::ToSdk(Region));
}

void USparringBotComponent::Roam() { Remote->Roam(); }

void USparringBotComponent::StopNavigating() { Remote->Order(std::nullopt); }

int32 USparringBotComponent::GetBotId() const { return FSparringScene::IdOf(*GetOwner()); }

void USparringBotComponent::BeginPlay() {
    Super::BeginPlay();
    AController* Controller = GetController();
    if (Controller == nullptr) {
        UE_LOG(LogSparring, Error, TEXT("%s is not a controller. Move its Sparring Bot to its AI controller."),
               *GetOwner()->GetName());
        return;
    }
    auto* Match = GetWorld()->GetSubsystem<USparringSubsystem>();
    if (!Controller->HasAuthority() || Match == nullptr || Match->GetClient() == nullptr) {
        return;
    }
    if (Match->FindBot(GetBotId()) != nullptr) {
        UE_LOG(LogSparring, Error, TEXT("%s has two Sparring Bots, and only the first plays."), *Controller->GetName());
        return;
    }
    if (Seed < 0) {
        Seed = FMath::Rand();
    }
    Subsystem = Match;
    Match->Add(*this);
    AddTickPrerequisiteActor(Controller);
    Controller->OnPossessedPawnChanged.AddDynamic(this, &USparringBotComponent::HandlePawnChanged);
    TakePawn();
}

void USparringBotComponent::EndPlay(EEndPlayReason::Type EndPlayReason) {
    if (AController* Controller = GetController()) {
        Controller->OnPossessedPawnChanged.RemoveDynamic(this, &USparringBotComponent::HandlePawnChanged);
    }
    LeavePawn();
    if (Subsystem.IsValid()) {
        Subsystem->Remove(*this);
    }
    Subsystem.Reset();
    Super::EndPlay(EndPlayReason);
}

// An AI controller's tick turns the view to its focus or its pawn, and levels it. This runs next, before the pawn does.
void USparringBotComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                          FActorComponentTickFunction* ThisTickFunction) {
    Super::TickComponent(DeltaTime, TickType, ThisTickFunction);
    if (!bServed || !Body.IsValid()) {
        return;
    }
    ShowView(DeltaTime);
    if (bMovePawn) {
        Body->AddMovementInput(MoveInput);
    }
    if (bPauseBrain) {
        PauseBrain();
    } else {
        ResumeBrain();
    }
}

void USparringBotComponent::HandlePawnChanged(APawn* /*OldPawn*/, APawn* /*NewPawn*/) {
    LeavePawn();
    TakePawn();
}

void USparringBotComponent::HandleDamage(AActor* /*Victim*/, float Damage, const UDamageType* /*DamageType*/,
                                         AController* InstigatedBy, AActor* DamageCauser) {
    if (InstigatedBy == nullptr && DamageCauser != nullptr) {
        InstigatedBy = DamageCauser->GetInstigatorController();
    }
    if (Damage > 0) {
        ReportDamage(InstigatedBy);
    }
}

AController* USparringBotComponent::GetController() const { return Cast<AController>(GetOwner()); }

bool USparringBotComponent::WantsActions() const {
    return IsActive() && Body.IsValid() && Body->GetController() == GetOwner();
}

void USparringBotComponent::TakePawn() {
    APawn* Pawn = GetController()->GetPawn();
    if (Pawn == nullptr || Pawn == Body.Get() || !Subsystem.IsValid()) {
        return;
    }
    Body = Pawn;
    Pawn->OnTakeAnyDamage.AddDynamic(this, &USparringBotComponent::HandleDamage);
    Pawn->AddTickPrerequisiteComponent(this);
    if (UPawnMovementComponent* Movement = Pawn->GetMovementComponent()) {
        Movement->AddTickPrerequisiteComponent(this);
    }
}

void USparringBotComponent::LeavePawn() {
    HandBack();
    if (Body.IsExplicitlyNull()) {
        return;
    }
    if (APawn* Pawn = Body.Get()) {
        Pawn->OnTakeAnyDamage.RemoveDynamic(this, &USparringBotComponent::HandleDamage);
        Pawn->RemoveTickPrerequisiteComponent(this);
        if (UPawnMovementComponent* Movement = Pawn->GetMovementComponent()) {
            Movement->RemoveTickPrerequisiteComponent(this);
        }
    }
    Body.Reset();
    Health = 1;
    Remote->LosePawn();
}

void USparringBotComponent::Apply(const sparring::Action& Action, AActor* Chosen) {
    if (!Action.served) {
        HandBack();
        return;
    }
    const FVector Axes(Action.move_forward, Action.move_right, 0);
    MoveInput = FRotator(0, Action.yaw, 0).RotateVector(Axes).GetClampedToMaxSize(1);
    View = FRotator(Action.pitch, Action.yaw, 0);
    ChosenTarget = Chosen;
    ShowView(0);
    if (!std::exchange(bServed, true)) {
        if (bMovePawn) {
            GetController()->StopMovement();
        }
        if (bServed) {
            OnServedChanged.Broadcast(true);
        }
    }
    HoldButtons(Action);
}

// Each handler may end the bot's service, as by killing it, and then nothing more is pressed.
void USparringBotComponent::HoldButtons(const sparring::Action& Action) {
    const auto Changes = [this](bool& bHeld, bool bWanted) {
        const bool bWasHeld = std::exchange(bHeld, bWanted && bServed);
        return bHeld != bWasHeld;
    };
    ACharacter* Character = Cast<ACharacter>(Body.Get());
    if (Changes(bJumping, Action.jump && bMovePawn)) {
        if (Character != nullptr) {
            bJumping ? Character->Jump() : Character->StopJumping();
        }
        OnJump.Broadcast(Body.Get(), bJumping);
    }
    if (Changes(bCrouching, Action.crouch && bMovePawn)) {
        if (Character != nullptr) {
            bCrouching ? Character->Crouch() : Character->UnCrouch();
        }
        OnCrouch.Broadcast(Body.Get(), bCrouching);
    }
    if (Changes(bSprinting, Action.sprint)) {
        OnSprint.Broadcast(Body.Get(), bSprinting);
    }
    if (Changes(bAiming, Action.aim_down_sights)) {
        OnAimDownSights.Broadcast(Body.Get(), bAiming);
    }
    if (Changes(bFiring, Action.fire)) {
        OnFire.Broadcast(Body.Get(), bFiring);
    }
    HoldOwnButtons(Action);
}

// A handler that ends the bot's service comes back here, and releases whatever is still held.
void USparringBotComponent::HoldOwnButtons(const sparring::Action& Action) {
    TArray<FName> Wanted;
    for (const std::string& Name : Action.buttons) {
        Wanted.Add(FName(UTF8_TO_TCHAR(Name.c_str())));
    }
    const TArray<FName> Before = OwnButtons;
    for (const FName& Button : Before) {
        if (!Wanted.Contains(Button) && OwnButtons.Remove(Button) > 0) {
            OnOwnButton.Broadcast(Body.Get(), Button, false);
        }
    }
    for (const FName& Button : Wanted) {
        if (bServed && !OwnButtons.Contains(Button)) {
            OwnButtons.Add(Button);
            OnOwnButton.Broadcast(Body.Get(), Button, true);
        }
    }
}

void USparringBotComponent::HandBack() {
    const bool bWasServed = std::exchange(bServed, false);
    ChosenTarget.Reset();
    HoldButtons({});
    ResumeBrain();
    if (bWasServed) {
        OnServedChanged.Broadcast(false);
    }
}

// Whatever the game did to the view after this component's tick, such as a weapon's kick, is kept.
void USparringBotComponent::EndFrame() {
    if (WantsActions()) {
        View = GetController()->GetControlRotation();
    } else {
        HandBack();
    }
}

void USparringBotComponent::ShowView(float DeltaTime) {
    GetController()->SetControlRotation(View);
    Body->FaceRotation(View, DeltaTime);
}

// It is tried each frame, since a game may start its tree at any time.
void USparringBotComponent::PauseBrain() {
    AAIController* Controller = Cast<AAIController>(GetOwner());
    UBrainComponent* Brain = Controller != nullptr ? Controller->GetBrainComponent() : nullptr;
    if (Brain == nullptr || !Brain->IsRunning() || Brain->IsPaused()) {
        return;
    }
    PausedBrain = Brain;
    Brain->PauseLogic(TEXT("Sparring is playing"));
    if (bMovePawn) {
        Controller->StopMovement();
    }
}

void USparringBotComponent::ResumeBrain() {
    UBrainComponent* Brain = PausedBrain.Get();
    PausedBrain.Reset();
    if (Brain != nullptr) {
        Brain->ResumeLogic(TEXT("Sparring is not playing"));
    }
}

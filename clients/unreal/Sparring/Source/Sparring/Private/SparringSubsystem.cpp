#include "SparringSubsystem.h"

#include "Engine/World.h"
#include "GameFramework/Controller.h"
#include "GameFramework/Pawn.h"
#include "GenericTeamAgentInterface.h"
#include "SparringBotComponent.h"
#include "SparringConversions.h"
#include "SparringLog.h"
#include "SparringRemoteBot.h"
#include "SparringScene.h"
#include "SparringSettings.h"
#include "SparringTransport.h"

bool USparringSubsystem::IsConnected() const { return Client.IsValid() && Client->status() == sparring::Status::ready; }

void USparringSubsystem::ReportNoise(AActor* Source, float Range) {
    if (const AController* Controller = Cast<AController>(Source)) {
        Source = Controller->GetPawn();
    }
    if (Source == nullptr) {
        return;
    }
    for (const TWeakObjectPtr<USparringBotComponent>& Bot : Bots) {
        if (Bot.IsValid() && Bot->WantsActions() && Bot->Body.Get() != Source &&
            FVector::Dist(Bot->Body->GetActorLocation(), Source->GetActorLocation()) <= Range) {
            Bot->Remote->Hear(FSparringScene::IdOf(*Source));
        }
    }
}

void USparringSubsystem::SetTeam(AActor* Member, int32 Team) {
    const TWeakObjectPtr<const AActor> Key(Member);
    if (Member == nullptr || Team < 0) {
        Teams.Remove(Key);
    } else {
        Teams.Add(Key, Team);
    }
}

int32 USparringSubsystem::GetTeam(const AController* Controller) const {
    if (Controller == nullptr) {
        return -1;
    }
    const USparringBotComponent* Bot = FindBot(FSparringScene::IdOf(*Controller));
    if (Bot != nullptr && Bot->Controls.Team >= 0) {
        return Bot->Controls.Team;
    }
    const APawn* Pawn = Controller->GetPawn();
    for (const AActor* Member : std::initializer_list<const AActor*>{Pawn, Controller}) {
        if (Member == nullptr) {
            continue;
        }
        if (const int32* Given = Teams.Find(TWeakObjectPtr<const AActor>(Member))) {
            return *Given;
        }
        const FGenericTeamId Own = FGenericTeamId::GetTeamIdentifier(Member);
        if (Own.GetId() != FGenericTeamId::NoTeam.GetId()) {
            return Own.GetId();
        }
    }
    return -1;
}

sparring::Client* USparringSubsystem::GetClient() {
    if (!Client.IsValid() && IsInitialized() && GetWorld()->GetNetMode() != NM_Client) {
        const sparring::Options Options = SparringConversions::ToSdk(*GetDefault<USparringSettings>());
        Client = MakeShared<sparring::Client>(Options, std::make_unique<FSparringTransport>());
        TickSeconds = 1 / Options.tick_rate;
    }
    return Client.Get();
}

void USparringSubsystem::Deinitialize() {
    Bots.Reset();
    Client.Reset();
    Super::Deinitialize();
}

void USparringSubsystem::Tick(float DeltaTime) {
    Super::Tick(DeltaTime);
    if (!Client.IsValid()) {
        return;
    }
    NowSeconds += DeltaTime;
    Client->update();
    // The frame nearest to the tick's time takes it, so that a game that runs at the tick rate skips none.
    if (NowSeconds + DeltaTime / 2 >= NextTickSeconds) {
        NextTickSeconds = FMath::Max(NextTickSeconds + TickSeconds, NowSeconds);
        Step();
    }
    ReportFaults();
    // The game's event handlers may add and remove bots.
    const TArray<TWeakObjectPtr<USparringBotComponent>> Present = Bots;
    for (const TWeakObjectPtr<USparringBotComponent>& Bot : Present) {
        if (Bot.IsValid()) {
            Bot->EndFrame();
        }
    }
}

TStatId USparringSubsystem::GetStatId() const {
    RETURN_QUICK_DECLARE_CYCLE_STAT(USparringSubsystem, STATGROUP_Tickables);
}

bool USparringSubsystem::DoesSupportWorldType(EWorldType::Type WorldType) const {
    return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

void USparringSubsystem::Add(USparringBotComponent& Bot) { Bots.Add(&Bot); }

void USparringSubsystem::Remove(USparringBotComponent& Bot) {
    Bots.RemoveAll(
        [&Bot](const TWeakObjectPtr<USparringBotComponent>& Each) { return !Each.IsValid() || Each.Get() == &Bot; });
    if (Client.IsValid()) {
        Bot.Remote->Despawn(*Client, Bot.GetBotId());
    }
}

USparringBotComponent* USparringSubsystem::FindBot(int32 Id) const {
    for (const TWeakObjectPtr<USparringBotComponent>& Bot : Bots) {
        if (Bot.IsValid() && Bot->GetBotId() == Id) {
            return Bot.Get();
        }
    }
    return nullptr;
}

void USparringSubsystem::Step() {
    const FSparringScene Scene(*this);
    std::vector<TWeakObjectPtr<USparringBotComponent>> Playing;
    std::vector<sparring::BotState> States;
    for (const TWeakObjectPtr<USparringBotComponent>& Bot : Bots) {
        if (Bot.IsValid() && Bot->WantsActions()) {
            const int32 Team = GetTeam(Bot->GetController());
            Bot->Remote->SendChanges(*Client, *Bot, *Bot->Body, Team);
            States.push_back(Bot->Remote->TakeState(Scene, *Bot, *Bot->Body, Team, Bot->GivenTarget.Get()));
            Playing.push_back(Bot);
        }
    }
    if (States.empty()) {
        return;
    }

    const std::vector<sparring::Action> Actions = Client->step(NextTick++, States, NowSeconds, Scene.GetActors());
    // Any event may destroy any bot, or give it another pawn.
    for (std::size_t Row = 0; Row < Actions.size(); ++Row) {
        const TWeakObjectPtr<USparringBotComponent>& Bot = Playing[Row];
        if (Bot.IsValid() && Bot->WantsActions() && Bot->Remote->IsSpawned()) {
            Bot->Apply(Actions[Row], Scene.FindPawn(Actions[Row].target_id));
        }
        if (Bot.IsValid() && Bot->Remote->TakeArrival(*Client, States[Row].id)) {
            Bot->OnArrived.Broadcast();
        }
    }
}

void USparringSubsystem::ReportFaults() {
    if (NowSeconds >= RepeatFaultsSeconds) {
        LoggedFaults.Reset();
        RepeatFaultsSeconds = NowSeconds + 10;
    }
    for (const sparring::Fault& Fault : Client->take_faults()) {
        const USparringBotComponent* Bot = Fault.id ? FindBot(*Fault.id) : nullptr;
        // This one comes with every tick that names the bot.
        if (Bot != nullptr && Fault.code == "unknown_bot" && !Bot->Remote->Refuse()) {
            continue;
        }
        const FString Code = UTF8_TO_TCHAR(Fault.code.c_str());
        const FString Message = UTF8_TO_TCHAR(Fault.message.c_str());
        const FString Heading = Bot != nullptr ? Bot->GetOwner()->GetName() + TEXT(": ") + Code : Code;
        if (!LoggedFaults.Contains(Heading)) {
            LoggedFaults.Add(Heading);
            UE_LOG(LogSparring, Warning, TEXT("%s: %s"), *Heading, *Message);
        }
        if (Bot != nullptr) {
            Bot->OnFault.Broadcast(Code, Message);
        }
    }
}

// The plugin as one translation unit, as the engine's unity build makes it, and a game that uses it.
// Clang's analyser looks into included sources only under this file's name.
#include "SparringBotComponent.cpp"
#include "SparringConversions.cpp"
#include "SparringModule.cpp"
#include "SparringRemoteBot.cpp"
#include "SparringScene.cpp"
#include "SparringSubsystem.cpp"
#include "game.cpp"

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

struct FMath {
    template <class T>
    static T Min(T A, T B) {
        return std::min(A, B);
    }
    template <class T>
    static T Max(T A, T B) {
        return std::max(A, B);
    }
    template <class T>
    static T Clamp(T Value, T Least, T Most) {
        return std::clamp(Value, Least, Most);
    }
    static int32 Rand() {
        static int32 Next = 0;
        return ++Next;
    }
};

struct FVector {
    double X, Y, Z;
    static const FVector ZeroVector;

    constexpr FVector(double InX, double InY, double InZ) noexcept : X(InX), Y(InY), Z(InZ) {}
    FVector operator+(const FVector& Other) const { return {X + Other.X, Y + Other.Y, Z + Other.Z}; }
    FVector operator-(const FVector& Other) const { return *this + Other * -1; }
    FVector operator*(double Scale) const { return {X * Scale, Y * Scale, Z * Scale}; }
    double Size() const { return std::hypot(X, Y, Z); }
    FVector GetClampedToMaxSize(double MaxSize) const { return Size() > MaxSize ? *this * (MaxSize / Size()) : *this; }
    static double Dist(const FVector& A, const FVector& B) { return (A - B).Size(); }
};
inline const FVector FVector::ZeroVector(0, 0, 0);

struct FRotator {
    double Pitch, Yaw, Roll;
    static const FRotator ZeroRotator;

    constexpr FRotator(double InPitch, double InYaw, double InRoll) noexcept
        : Pitch(InPitch), Yaw(InYaw), Roll(InRoll) {}
    FVector RotateVector(const FVector& Local) const {
        check(Pitch == 0);
        const double Cos = std::cos(Yaw * std::numbers::pi / 180);
        const double Sin = std::sin(Yaw * std::numbers::pi / 180);
        return {Local.X * Cos - Local.Y * Sin, Local.X * Sin + Local.Y * Cos, Local.Z};
    }
};
inline const FRotator FRotator::ZeroRotator(0, 0, 0);

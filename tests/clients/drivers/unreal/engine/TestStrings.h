// Text is ASCII here.
#pragma once

#include <array>
#include <cstdio>
#include <cstring>
#include <cwchar>
#include <set>
#include <string>
#include <type_traits>

class FString {
public:
    FString() = default;
    FString(const TCHAR* Characters) : Text(Characters) {}
    const TCHAR* operator*() const { return Text.c_str(); }
    bool IsEmpty() const { return Text.empty(); }
    FString operator+(const FString& Other) const { return (Text + Other.Text).c_str(); }
    bool operator==(const FString&) const = default;

    // As in the engine, %s takes a TCHAR*, and an FString does not compile.
    template <class... Types>
    static FString Printf(const TCHAR* Format, Types... Values) {
        static_assert(((std::is_arithmetic_v<Types> || std::is_same_v<Types, const TCHAR*>) && ...));
        std::wstring Standard = Format;
        for (auto At = Standard.find(L"%s"); At != std::wstring::npos; At = Standard.find(L"%s")) {
            Standard.insert(At + 1, L"l");
        }
        std::array<TCHAR, 2000> Buffer{};
        std::swprintf(Buffer.data(), Buffer.size(), Standard.c_str(), Values...);
        return Buffer.data();
    }

private:
    std::wstring Text;
};

// As in the engine, it refers to a table of all names, and letter case makes no difference.
struct FName {
    FName(const TCHAR* Name) : TestText(TestAll.emplace(Name).first->c_str()) {}
    bool operator==(const FName& Other) const { return wcscasecmp(TestText, Other.TestText) == 0; }
    const TCHAR* TestText;
    static inline std::set<std::wstring> TestAll;
};

inline std::string TestNarrow(const TCHAR* Text) { return {Text, Text + std::wcslen(Text)}; }
inline std::wstring TestWiden(const char* Text) { return {Text, Text + std::strlen(Text)}; }

// Each result lasts only to the end of its statement.
#define TCHAR_TO_UTF8(Text) (TestNarrow(Text).c_str())
#define UTF8_TO_TCHAR(Text) (TestWiden(Text).c_str())

#define DECLARE_LOG_CATEGORY_EXTERN(Category, Verbosity, MostVerbose) extern const char* const Category
#define DEFINE_LOG_CATEGORY(Category) const char* const Category = #Category
#define UE_LOG(Category, Verbosity, ...) \
    std::printf("log %s: %s: %s\n", Category, #Verbosity, TCHAR_TO_UTF8(*FString::Printf(__VA_ARGS__)))

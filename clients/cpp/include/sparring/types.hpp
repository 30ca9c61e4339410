// What a game gives the client and gets from it. Angles and positions are in the game's own convention.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sparring {

// Define SPARRING_WIDE_IDS for the whole program, or for none of it.
#ifdef SPARRING_WIDE_IDS
using Id = std::int64_t;
#else
using Id = std::int32_t;
#endif
using Tick = std::int64_t;
using Vector = std::array<double, 3>;

enum class Status { connecting, ready, refused };

struct Options {
    std::string url = "ws://127.0.0.1:8765/v1/play";
    std::string engine;  // source, unreal, unity or godot
    double tick_rate = 0;
    std::optional<double> units_per_metre;
    std::optional<std::string> model, token;
    int plan_ticks = 8;  // how many ticks late a reply may be and still be followed
    int max_unanswered_ticks = 256;  // further ticks are not sent, unless they name a person
};

// One bot, or one recorded person, at one tick. An optional field is given for all of a tick's bots or for none.
struct BotState {
    Id id = 0;
    double yaw = 0, pitch = 0;
    Vector eye{};
    Id target_id = -1;
    Vector target{};
    bool visible = false;
    std::optional<Vector> velocity, target_velocity;
    std::optional<double> target_height, recoil_yaw, recoil_pitch, move_forward, move_right;
    std::optional<bool> fired, projectile, fire, aim_down_sights, crouch, jump, sprint, hit, kill, died;
    std::optional<double> health{};
    std::optional<Vector> feet{};
    // To a wall or drop: straight ahead, and then round to the right in steps of 45 degrees.
    std::optional<std::array<double, 8>> walls{};
    std::vector<Id> sees{}, hears{};  // actors; it sees those with a clear line to its eye, in any direction
    Id hurt_by = -1;
    // The names of the game's own buttons that a recorded person held since the last tick. A bot's are ignored.
    std::vector<std::string> buttons{};
};

// Someone who can be fought or hit. An optional field is given for all of a tick's actors or for none.
struct ActorState {
    Id id = 0;
    Vector position{};  // the body's centre
    Id team = -1;       // -1 is no team
    std::optional<Vector> velocity{};
    std::optional<double> height{};
};

// With these, even if the list is empty, a bot that names no target chooses one.
using ActorStates = std::optional<std::vector<ActorState>>;

// A list of buttons' names. Each different list is kept once, for good, so that an Action may be copied as plain bytes.
class HeldButtons {
public:
    using Names = std::vector<std::string>;

    HeldButtons() = default;
    explicit HeldButtons(const Names& names) {
        static std::mutex mutex;
        static std::set<Names> lists;
        if (names.empty()) return;
        const std::lock_guard<std::mutex> lock(mutex);
        const Names& kept = *lists.insert(names).first;
        first_ = kept.data();
        size_ = kept.size();
    }

    const std::string* begin() const { return first_; }
    const std::string* end() const { return first_ + size_; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }

private:
    const std::string* first_ = nullptr;
    std::size_t size_ = 0;
};

// What a bot wants for the next tick.
struct Action {
    // False when it has no plan: the view is its own, everything is released, and the game's logic should take over.
    bool served = false;
    double yaw = 0, pitch = 0, move_forward = 0, move_right = 0;
    bool fire = false, aim_down_sights = false, crouch = false, jump = false, sprint = false;
    int late_ticks = 0;
    Id target_id = -1;              // whom it fights or watches for, in a tick with actors
    std::optional<double> skill{};  // its present one, while any bot of the reply has a kill_share
    int weapon = -1;                // the id of the one to hold, for a bot with `weapons`
    HeldButtons buttons{};          // the game's own

    // Whether it holds a button, built in or the game's own.
    bool holds(std::string_view button) const {
        if (button == "fire") return fire;
        if (button == "aim_down_sights") return aim_down_sights;
        if (button == "crouch") return crouch;
        if (button == "jump") return jump;
        if (button == "sprint") return sprint;
        return std::find(buttons.begin(), buttons.end(), button) != buttons.end();
    }
};

// What came of a waiting step.
struct Reply {
    std::vector<Action> actions;
    std::optional<std::string> unanswered;  // why, if the actions are only those of a step that does not wait
};

// An error about one bot, or one block or link, or with neither id about a whole message or the connection.
struct Fault {
    std::string code, message;
    std::optional<Id> id;
    std::optional<Id> change_id{};  // the block or link that was refused
};

}  // namespace sparring

// How long to wait before each attempt to connect.
#pragma once

namespace sparring {

class Backoff {
public:
    Backoff() = default;
    static Backoff after_loss() { return Backoff(0, false); }
    static Backoff after_drain() { return Backoff(-1, true); }

    // The server asked for this move, and the quick attempts have not run out.
    bool planned() const { return planned_; }

    // Before jitter.
    double next_wait_s() {
        if (attempt_ < quick_attempts) {
            const int attempt = attempt_++;
            return attempt < 0 ? 0 : attempt == 0 ? 0.05 : 0.1;
        }
        const double wait_s = wait_s_;
        wait_s_ = 2 * wait_s < longest_wait_s ? 2 * wait_s : longest_wait_s;
        planned_ = false;
        return wait_s;
    }

private:
    // About a second of them, in which a load balancer notices that a replica has gone.
    static constexpr int quick_attempts = 12;
    static constexpr double longest_wait_s = 5;

    Backoff(int attempt, bool planned) : attempt_(attempt), planned_(planned) {}

    int attempt_ = quick_attempts;
    bool planned_ = false;
    double wait_s_ = 0.25;
};

}  // namespace sparring

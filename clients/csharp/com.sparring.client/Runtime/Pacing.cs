using System;
using System.Collections.Generic;
using System.Linq;

namespace Sparring
{
    /// <summary>Holding ticks back from a transport that queues them out of sight. Python's pacing.py gives the rule.</summary>
    sealed class Pacing
    {
        public static readonly Fault LateReplies = new Fault(
            "late_replies",
            "replies keep coming later than their plans: the transport sends too slowly, the round trip is too long, or the " +
            "server is overloaded. Raise plan_ticks, and in Unreal set ThreadTargetFrameTimeInSeconds=0.002");
        const long QueueStreak = 4, LeastWindow = 2, MostWindow = 256, FaultScore = 20;

        readonly Options options;
        // Each bot's state at the newest held tick, with the events of all of them.
        Dictionary<long, BotState> held = new();
        // How many ticks may await a reply. 0 is any number.
        long window;
        long newestTick = -1, answeredTick = -1, stepsSinceReply, heldInARow, lastLag, streak, score;
        bool reported;

        public Pacing(Options options) => this.options = options;

        /// <summary>A transport that was slow will be again, and has a replay to send first.</summary>
        public Pacing ForNextConnection() => new Pacing(options) { window = Math.Min(window, LeastWindow) };

        public void Stepped(long tick)
        {
            newestTick = tick;
            stepsSinceReply++;
        }

        public bool Holds(IReadOnlyList<BotState> states, long unanswered) =>
            window > 0 && unanswered >= window && heldInARow < options.TickRate / 2
            && !states.Any(state => state.Kill == true || state.Died == true);

        public void Hold(IReadOnlyList<BotState> states)
        {
            var newer = new Dictionary<long, BotState>();
            foreach (var state in states) newer[state.WholeId] = WithHeldEvents(state, hearing: true);
            held = newer;
            heldInARow++;
        }

        /// <summary>The states with the events of the ticks that were held, or null if none was.</summary>
        public BotState[] Release(IReadOnlyList<BotState> states, bool hasActors)
        {
            if (heldInARow == 0) return null;
            var merged = states.Select(state => WithHeldEvents(state, hearing: hasActors)).ToArray();
            held.Clear();
            heldInARow = 0;
            return merged;
        }

        /// <summary>Returns whether the game is due the LateReplies fault.</summary>
        public bool Answered(long tick, long unanswered)
        {
            var (gap, lag) = (stepsSinceReply, newestTick - tick);
            var starved = newestTick - answeredTick > options.PlanTicks;
            streak = gap > 0 && lag >= options.PlanTicks ? streak + 1 : 0;
            window = NextWindow(gap, lag, unanswered);
            (stepsSinceReply, lastLag, answeredTick) = (0, lag, tick);
            return gap > 0 && KeepScore(starved);
        }

        long NextWindow(long gap, long lag, long unanswered)
        {
            if (streak >= QueueStreak) return LeastWindow;
            if (window == 0) return 0;
            if (gap > 1) return Math.Max(LeastWindow, Math.Min(window, lag > lastLag ? unanswered - 1 : unanswered + 1));
            var wider = gap == 1 ? window + 1 : window * 2;
            return wider > MostWindow ? 0 : wider;
        }

        bool KeepScore(bool starved)
        {
            score = Math.Clamp(starved ? score + 1 : score - 1, 0, FaultScore);
            var due = score == FaultScore && !reported;
            reported = (reported || due) && score > 0;
            return due;
        }

        // A copy, since a game reuses its states and their lists.
        BotState WithHeldEvents(BotState state, bool hearing)
        {
            var merged = state.Copy();
            if (!held.TryGetValue(state.WholeId, out var earlier)) return merged;
            if (state.Fired != null && earlier.Fired == true) merged.Fired = true;
            if (state.Hit != null && earlier.Hit == true) merged.Hit = true;
            if (state.WholeHurtBy == -1) merged.HurtBy64 = earlier.WholeHurtBy;
            if (hearing) merged.Hears64 = state.WholeHears().Union(earlier.WholeHears()).ToArray();
            return merged;
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>The states of the model's last window, from which another server takes a fight over.</summary>
    sealed class History
    {
        readonly double tickRate;
        // Copies, since a game reuses its states. Unlike boxed columns, they are one small object each for the collector.
        readonly List<(long Serial, long Tick, double? Time, double TimeS, BotState[] States, ActorState[] Actors)> frames = new();
        double windowS = double.PositiveInfinity;
        long maxTicks = 256;

        public History(double tickRate) => this.tickRate = tickRate;

        public long NextSerial { get; private set; }

        public void Fit(Map welcome)
        {
            var model = (Map)welcome["model"];
            windowS = Convert.ToDouble(model["window"]) / Convert.ToDouble(model["frame_rate"]);
            if (((Map)welcome["limits"]).TryGetValue("max_replay_ticks", out var most)) maxTicks = (long)most;
        }

        /// <summary>A tick replaces any from its number on, so that a replay always rises.</summary>
        public void Keep(long tick, double? time, IReadOnlyList<BotState> states, IReadOnlyList<ActorState> actors)
        {
            var timeS = time ?? tick / tickRate;
            frames.RemoveAll(frame => frame.Tick >= tick || timeS - frame.TimeS > windowS);
            if (frames.Count > maxTicks) frames.RemoveRange(0, frames.Count - (int)maxTicks);
            var actorsNow = actors?.Select(actor => actor.Copy()).ToArray();
            frames.Add((NextSerial++, tick, time, timeS, states.Select(state => state.Copy()).ToArray(), actorsNow));
        }

        /// <summary>The ticks before the newest, with only the states that are wanted, by id and serial.</summary>
        public IEnumerable<Map> Replay(Func<long, long, bool> wanted) =>
            from frame in frames.SkipLast(1)
            let kept = frame.States.Where(state => wanted(state.WholeId, frame.Serial)).ToArray()
            where kept.Length > 0
            select Columns.Write("replay", frame.Tick, frame.Time, kept, frame.Actors);
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>Which of people's ticks the server has taken, and telling the game of the others.</summary>
    sealed class Recording
    {
        public const string Backlog = "too many ticks await a reply", NoConnection = "there is no connection";
        public const string Refused = "a tick was refused";
        const long SmallestBurst = 1500, DefaultBurst = 5000;

        readonly Queue<Fault> faults;
        // Each tick that no reply has accounted for.
        readonly Queue<(long Tick, long[] People)> sent = new();
        readonly SortedDictionary<long, (long Ticks, long LastTick)> losses = new();

        public Recording(Queue<Fault> faults) => this.faults = faults;

        public long UnrecordedTicks { get; private set; }
        /// <summary>Up to this, a tick that names a person is still sent.</summary>
        public long MaxUnanswered { get; private set; }
        public bool Pending => sent.Any(each => each.People.Length > 0);

        /// <summary>A fifth of the server's burst is left for a replay and for control messages.</summary>
        public void Fit(Map welcome)
        {
            var burst = (long)((Map)welcome["limits"]).GetValueOrDefault("max_message_burst", SmallestBurst);
            MaxUnanswered = Math.Min(burst, DefaultBurst) * 4 / 5;
        }

        public void Sent(long tick, long[] people, long unanswered)
        {
            sent.Enqueue((tick, people));
            // The server refuses every tick, so no reply comes.
            if (sent.Count > unanswered + MaxUnanswered) LoseOldest(Refused);
        }

        /// <summary>An error does not say which message it refuses, so a refused tick shows as one that a later reply lacks.</summary>
        public void Answered(Map reply)
        {
            var (tick, skipped) = ((long)reply["tick"], (long)reply.GetValueOrDefault("skipped", 0L));
            var atFault = Columns.Entries(reply, "errors").Select(error => (long)error["id"]);
            var earlier = sent.TakeWhile(each => each.Tick != tick).Count();
            for (var laterTicks = earlier == sent.Count ? -1 : earlier; laterTicks >= 0; laterTicks--)
            {
                if (laterTicks > skipped) LoseOldest(Refused);
                else UnrecordedTicks += sent.Dequeue().People.Count(id => atFault.Contains(id));
            }
            EndBefore(tick);
        }

        public void Lose(long tick, long[] people, string cause)
        {
            foreach (var id in people)
            {
                if (!losses.TryGetValue(id, out var loss)) Report(id, $"person {id} is not being recorded: {cause}");
                losses[id] = (loss.Ticks + 1, Math.Max(loss.LastTick, tick));
            }
            UnrecordedTicks += people.Length;
        }

        /// <summary>The connection has ended.</summary>
        public void Abandon()
        {
            while (sent.Count > 0) LoseOldest("the connection ended before the server answered");
        }

        /// <summary>The client has closed.</summary>
        public void Finish()
        {
            Abandon();
            EndBefore(long.MaxValue);
        }

        void LoseOldest(string cause)
        {
            var (tick, people) = sent.Dequeue();
            Lose(tick, people, cause);
        }

        void EndBefore(long tick)
        {
            foreach (var (id, loss) in losses.Where(each => each.Value.LastTick < tick).ToArray())
            {
                losses.Remove(id);
                Report(id, $"{loss.Ticks} of person {id}'s ticks went unrecorded");
            }
        }

        void Report(long id, string message) => faults.Enqueue(new Fault(id, "unrecorded", message));
    }
}

using System;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>What the client remembers of one bot: enough to bring it back, and the newest word from the server.</summary>
    sealed class RememberedBot
    {
        public Map Spawn, Order;
        // Apart from the spawn, so that a change which the server refuses cannot keep the bot away.
        public readonly Controls Changes = new Controls();
        // Earlier frames of the history are of its last life.
        public long FirstSerial;
        // Replies up to these ticks were for its last life, and for its last order.
        public long BornAfter, OrderedAfter;
        public long PlanTick;
        public BotAction[] Plan = Array.Empty<BotAction>();
        public Route Route;

        public bool Replays(long serial) => serial >= FirstSerial && !Spawn.ContainsKey("player");
    }
}

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Sparring
{
    /// <summary>
    /// One match on a Sparring server, kept connected. Use it from one thread. Only closing it waits for the network, and
    /// only for people's ticks.
    /// </summary>
    public sealed class Client : IDisposable
    {
        const double SilenceS = 10;

        readonly Uri url;
        readonly Match match;
        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly Random random = new Random(Guid.NewGuid().GetHashCode());
        Connection connection;
        double heardAtS, retryAtS;

        public Client(Options options)
        {
            if (!Uri.TryCreate(options.Url, UriKind.Absolute, out url) || url.Scheme is not ("ws" or "wss"))
            {
                throw new ArgumentException($"Url: {options.Url} is not a ws:// or wss:// address");
            }
            match = new Match(options, frame => connection.Send(frame));
        }

        /// <summary>Raised from inside Step, Update, Close and Dispose, so on the game's thread.</summary>
        public event Action<Fault> Faulted;

        public Status Status => match.Status;
        /// <summary>Why the status is Refused.</summary>
        public Fault Refusal => match.Refusal;
        /// <summary>The maps that bots can navigate. The first is the default.</summary>
        public IReadOnlyList<MapInfo> Maps => match.Maps;
        /// <summary>How many of people's ticks the server is not known to have taken. Those that await a reply are left out.</summary>
        public long UnrecordedTicks => match.Recording.UnrecordedTicks;
        /// <summary>Whether a person's tick awaits a reply, so that Close would wait.</summary>
        public bool AwaitsRecording => match.AwaitsRecording;

        double NowS => clock.Elapsed.TotalSeconds;
        bool Silent => NowS - heardAtS > SilenceS;

        /// <summary>Add a bot, or start a live one afresh.</summary>
        public void Spawn(long id, Controls controls = null, int? seed = null) => match.Spawn(id, controls, seed);
        /// <summary>Start an episode of a person, whose states a recording server stores.</summary>
        /// <remarks>A person's only controls are Team, FieldOfViewDeg and Weapon.</remarks>
        public void SpawnPlayer(long id, string player, Controls controls = null) => match.SpawnPlayer(id, player, controls);
        public void Configure(long id, Controls controls) => match.Bots.Configure(id, controls);
        public void Despawn(long id) => match.Bots.Despawn(id);

        public void Navigate(long id, string region, NavigationOptions options = null) => match.Bots.Navigate(id, region, options);
        public void Navigate(long id, (float X, float Y, float Z) point, NavigationOptions options = null) =>
            match.Bots.Navigate(id, point, options);
        /// <summary>Let the bot choose its own goals: items, and enemies that it has lost.</summary>
        public void Roam(long id, NavigationOptions options = null) => match.Bots.Roam(id, options);
        public void StopNavigating(long id) => match.Bots.Navigate(id, null, null);
        /// <summary>The newest route for the bot's present order, or null until there is one.</summary>
        public Route Route(long id) => match.Bots.Route(id);

        // The same for int ids, so that each still converts to a delegate such as Action<int>.
        public void Spawn(int id, Controls controls = null, int? seed = null) => Spawn((long)id, controls, seed);
        public void SpawnPlayer(int id, string player, Controls controls = null) => SpawnPlayer((long)id, player, controls);
        public void Configure(int id, Controls controls) => Configure((long)id, controls);
        public void Despawn(int id) => Despawn((long)id);
        public void Navigate(int id, string region, NavigationOptions options = null) => Navigate((long)id, region, options);
        public void Navigate(int id, (float X, float Y, float Z) point, NavigationOptions options = null) =>
            Navigate((long)id, point, options);
        public void Roam(int id, NavigationOptions options = null) => Roam((long)id, options);
        public void StopNavigating(int id) => StopNavigating((long)id);
        public Route Route(int id) => Route((long)id);

        /// <summary>Close a region. It replaces any block, link or item with its id.</summary>
        public void Block(int changeId, string region, string map = null) => match.MapChanges.Block(changeId, region, map);
        /// <summary>Close a box, given by two opposite corners. It replaces any block, link or item with its id.</summary>
        public void Block(int changeId, (float X, float Y, float Z) corner, (float X, float Y, float Z) opposite, string map = null) =>
            match.MapChanges.Block(changeId, corner, opposite, map);
        /// <summary>Add a ladder, jump, drop, jump_pad, teleporter or lift. It replaces any block, link or item with its id.</summary>
        public void Link(
            int changeId, string kind, (float X, float Y, float Z) start, (float X, float Y, float Z) end,
            bool bothWays = false, string map = null) => match.MapChanges.Link(changeId, kind, start, end, bothWays, map);
        /// <summary>Say that a weapon, ammo, health or a bonus lies there. It replaces any block, link or item with its id.</summary>
        /// <remarks>weapon is the id of the one that it is, or is ammunition for.</remarks>
        public void PlaceItem(
            int changeId, string kind, (float X, float Y, float Z) position, int? weapon = null, double? worth = null,
            string map = null) => match.MapChanges.PlaceItem(changeId, kind, position, weapon, worth, map);
        /// <summary>Remove a block, a link or an item.</summary>
        public void Free(int changeId) => match.MapChanges.Free(changeId);

        /// <summary>Send this tick, and return the best action so far for each state's next one, in the same order.</summary>
        /// <remarks>
        /// With actors, even none, a bot that names no target chooses one. time is in seconds, for a game with no fixed tick.
        /// It copies what it keeps, so a game may reuse its states, actors and lists.
        /// </remarks>
        public BotAction[] Step(long tick, IReadOnlyList<BotState> states, double? time = null, IReadOnlyList<ActorState> actors = null)
        {
            Update();
            var actions = match.Step(tick, states, time, actors);
            RaiseFaults();
            return actions;
        }

        /// <summary>Keep the connection going. Step does this too, so call it only on frames with no tick.</summary>
        public void Update()
        {
            if (connection == null && Status != Status.Refused && NowS >= retryAtS)
            {
                (connection, heardAtS) = (new Connection(url), NowS);
            }
            // After a long frame the server has tired of waiting for the hello, and saying so would read as a refusal.
            var stale = Status == Status.Connecting && Silent;
            if (!stale) TakeEvents();
            if (!match.AwaitsServer) heardAtS = NowS;
            if (connection != null && Silent) Lose($"the server was silent for {SilenceS} s");
            RaiseFaults();
        }

        /// <summary>Wait up to waitS for the server to answer people's ticks, count the rest as unrecorded, and hang up for good.</summary>
        public void Close(double waitS = SilenceS)
        {
            var giveUpS = NowS + waitS;
            while (AwaitsRecording)
            {
                TakeEvents();
                if (NowS >= giveUpS) break;
                Thread.Sleep(1);
            }
            Drop();
            retryAtS = double.PositiveInfinity;
            match.Recording.Finish();
            RaiseFaults();
        }

        /// <summary>Close(1). In Unity, call it from OnDisable, or the socket outlives play mode.</summary>
        public void Dispose() => Close(1);

        void RaiseFaults()
        {
            while (match.Faults.TryDequeue(out var fault)) Faulted?.Invoke(fault);
        }

        void TakeEvents()
        {
            while (connection != null && connection.Events.TryDequeue(out var next))
            {
                if (next.Kind == Connection.Kind.Opened) match.Opened();
                else if (next.Kind == Connection.Kind.Message) Receive(next.Frame);
                else Lose(next.Reason);
            }
        }

        void Receive(byte[] frame)
        {
            var wasReady = Status == Status.Ready;
            try
            {
                match.Receive(frame);
            }
            catch (Exception error)
            {
                Lose($"the server sent something that is not a Sparring message: {error.Message}");
            }
            heardAtS = NowS;
            if (wasReady && match.Moving) Lose("the server is draining");
        }

        void Lose(string reason)
        {
            Drop();
            if (Status == Status.Refused || match.Moving) return;
            match.Faults.Enqueue(new Fault("disconnected", $"{url}: {reason}"));
        }

        void Drop()
        {
            connection?.Dispose();
            connection = null;
            retryAtS = NowS + match.Closed() * (0.5 + random.NextDouble() / 2);
        }
    }
}

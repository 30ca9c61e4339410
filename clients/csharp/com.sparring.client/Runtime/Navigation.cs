// Orders to go somewhere, and the routes and maps that the server describes. Lengths are in the game's units.
using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    public sealed class NavigationOptions
    {
        /// <summary>The server's first, if not given.</summary>
        public string Map;
        public int? Team;
        public string[] EnemySpawns;
        /// <summary>A full run, in units a second.</summary>
        public double? Speed;

        internal Map ToOrder(string purpose, object value)
        {
            var order = new Map { [purpose] = value };
            if (Map != null) order["map"] = Map;
            if (Team != null) order["team"] = Team;
            if (EnemySpawns != null) order["enemy_spawns"] = EnemySpawns.Clone();
            if (Speed != null) order["speed"] = Speed;
            return order;
        }
    }

    /// <summary>A stretch of a route that takes more than walking.</summary>
    public sealed class RouteAction
    {
        /// <summary>A link's kind, or crouch.</summary>
        public readonly string Kind;
        /// <summary>The index of the last of the route's points before it.</summary>
        public readonly int Point;
        public readonly (float X, float Y, float Z) Start, End;

        internal RouteAction(Map entry)
        {
            (Kind, Point) = ((string)entry["kind"], Convert.ToInt32(entry["point"]));
            (Start, End) = (Route.ReadPoint((List<object>)entry["start"]), Route.ReadPoint((List<object>)entry["end"]));
        }
    }

    /// <summary>Where a navigating bot means to go.</summary>
    public sealed class Route
    {
        /// <summary>On the floor, 100 ms apart, for up to 5 s.</summary>
        public readonly IReadOnlyList<(float X, float Y, float Z)> Points;
        /// <summary>The danger that this bot is to keep an eye on.</summary>
        public readonly (float X, float Y, float Z)? Watch;
        public readonly bool Arrived;
        public readonly IReadOnlyList<RouteAction> Actions;
        /// <summary>It is making no progress and has found no other way, but keeps trying.</summary>
        public readonly bool Stuck;

        internal Route(Map entry)
        {
            Points = ((List<object>)entry["points"]).Cast<List<object>>().Select(ReadPoint).ToArray();
            if (entry["watch"] is List<object> watch) Watch = ReadPoint(watch);
            Arrived = (bool)entry["arrived"];
            Actions = Columns.Entries(entry, "actions").Select(action => new RouteAction(action)).ToArray();
            Stuck = entry.GetValueOrDefault("error") is Map error && error["code"] is "stuck";
        }

        internal static (float, float, float) ReadPoint(List<object> point) =>
            (Convert.ToSingle(point[0]), Convert.ToSingle(point[1]), Convert.ToSingle(point[2]));
    }

    public sealed class MapInfo
    {
        public readonly string Name;
        public readonly IReadOnlyList<string> Regions;

        internal MapInfo(Map entry) =>
            (Name, Regions) = ((string)entry["name"], ((List<object>)entry["regions"]).Cast<string>().ToArray());
    }
}

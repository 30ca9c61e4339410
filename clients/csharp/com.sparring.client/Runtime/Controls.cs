using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>What a bot holds. Each one replaces the last whole, and a null field has its default.</summary>
    public sealed class WeaponOptions
    {
        /// <summary>hold, tap or charge.</summary>
        public string Trigger;
        public double? RefireMs, ChargeMs, Speed, Gravity, SplashRadius, Range;
        /// <summary>Only for one of Controls.Weapons, which must have Id, Damage and RefireMs.</summary>
        public int? Id;
        /// <summary>Only for one of Controls.Weapons.</summary>
        public double? Damage, SpreadDeg, DrawMs, Ammo;

        internal Map ToMap()
        {
            var all = new Map
            {
                ["trigger"] = Trigger, ["refire_ms"] = RefireMs, ["charge_ms"] = ChargeMs, ["speed"] = Speed,
                ["gravity"] = Gravity, ["splash_radius"] = SplashRadius, ["range"] = Range,
                ["id"] = Id, ["damage"] = Damage, ["spread_deg"] = SpreadDeg, ["draw_ms"] = DrawMs, ["ammo"] = Ammo,
            };
            return new Map(all.Where(field => field.Value != null));
        }
    }

    /// <summary>A designer's settings for one bot. Those not set stay as they are.</summary>
    public sealed class Controls
    {
        readonly Map fields = new Map(), thresholds = new Map();

        public Controls Identity(string name) => Set(fields, "identity", name);
        /// <summary>An identity that is a mix of these.</summary>
        public Controls Blend(System.Collections.Generic.IReadOnlyDictionary<string, double> weights)
        {
            var parts = new Map();
            foreach (var (name, weight) in weights) parts[name] = weight;
            return Set(fields, "identity", parts);
        }
        /// <summary>Null restores the identity's own.</summary>
        public Controls Skill(double? fraction) => Set(fields, "skill", fraction);
        public Controls HoldFire(bool hold) => Set(fields, "hold_fire", hold);
        public Controls ReactionMs(double delay) => Set(fields, "reaction_ms", delay);
        /// <summary>Null lifts the cap.</summary>
        public Controls MaxTurnDegS(double? speed) => Set(fields, "max_turn_deg_s", speed);
        public Controls AimPoint(string name) => Set(fields, "aim_point", name);
        public Controls Threshold(string button, double fraction) => Set(thresholds, button, fraction);

        // Null clears each of these.
        public Controls Weapon(WeaponOptions held) => Set(fields, "weapon", held?.ToMap());
        /// <summary>All that it carries, to choose among.</summary>
        public Controls Weapons(System.Collections.Generic.IEnumerable<WeaponOptions> carried) =>
            Set(fields, "weapons", carried?.Select(each => each.ToMap()).ToArray());
        public Controls Team(int? number) => Set(fields, "team", number);
        public Controls FieldOfViewDeg(double? angle) => Set(fields, "field_of_view_deg", angle);
        /// <summary>push, hold or retreat.</summary>
        public Controls Stance(string name) => Set(fields, "stance", name);
        public Controls PreferredRange(double? distance) => Set(fields, "preferred_range", distance);
        public Controls Map(string name) => Set(fields, "map", name);
        /// <summary>analog or keys.</summary>
        public Controls Movement(string name) => Set(fields, "movement", name);
        public Controls KillShare(double? fraction) => Set(fields, "kill_share", fraction);
        public Controls Urgency(double? fraction) => Set(fields, "urgency", fraction);

        internal void Update(Controls newer)
        {
            foreach (var (name, value) in newer.fields) fields[name] = value;
            foreach (var (button, value) in newer.thresholds) thresholds[button] = value;
        }

        internal Map ToMap() =>
            thresholds.Count == 0 ? new Map(fields) : new Map(fields) { ["thresholds"] = new Map(thresholds) };

        Controls Set(Map map, string name, object value)
        {
            map[name] = value;
            return this;
        }
    }
}

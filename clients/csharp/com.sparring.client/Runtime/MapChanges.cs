using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>A match's blocks, links and items, kept to be sent to the next server. Their ids are apart from bots'.</summary>
    sealed class MapChanges
    {
        readonly Action<Map> send;
        readonly Queue<Fault> faults;
        readonly SortedDictionary<int, Map> messages = new SortedDictionary<int, Map>();

        public MapChanges(Action<Map> send, Queue<Fault> faults) => (this.send, this.faults) = (send, faults);

        public void Block(int changeId, string region, string map) =>
            Change(changeId, "block", "blocks", new Map { ["region"] = region }, map);

        public void Block(int changeId, (float, float, float) corner, (float, float, float) opposite, string map) =>
            Change(changeId, "block", "blocks", new Map { ["box"] = new[] { corner, opposite } }, map);

        public void Link(int changeId, string kind, (float, float, float) start, (float, float, float) end, bool bothWays, string map)
        {
            var link = new Map { ["kind"] = kind, ["start"] = start, ["end"] = end };
            if (bothWays) link["both_ways"] = true;
            Change(changeId, "link", "links", link, map);
        }

        public void PlaceItem(int changeId, string kind, (float, float, float) position, int? weapon, double? worth, string map)
        {
            var item = new Map { ["kind"] = kind, ["position"] = position };
            if (weapon != null) item["weapon"] = weapon;
            if (worth != null) item["worth"] = worth;
            Change(changeId, "item", "items", item, map);
        }

        public void Free(int changeId)
        {
            messages.Remove(changeId);
            send(new Map { ["type"] = "free", ["ids"] = new[] { changeId } });
        }

        public void MoveToNewConnection()
        {
            foreach (var message in messages.Values) send(message);
        }

        public void TakeReply(Map reply)
        {
            foreach (var refusal in Columns.Entries(reply, "errors").Select(Columns.ReadFault))
            {
                faults.Enqueue(new Fault(refusal.Code, refusal.Message, null, changeId: refusal.Id));
            }
        }

        void Change(int changeId, string type, string key, Map entry, string map)
        {
            entry["id"] = changeId;
            if (map != null) entry["map"] = map;
            messages[changeId] = new Map { ["type"] = type, [key] = new[] { entry } };
            send(messages[changeId]);
        }
    }
}

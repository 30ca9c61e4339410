// What a game with int ids may have written, which must go on compiling.
using System;
using System.Collections.Generic;
using Sparring;

static class IntIds
{
    static void Use(Client client, BotState state, ActorState actor, BotAction action, List<int> ids)
    {
        Span<BotAction> unmanaged = stackalloc BotAction[] { action };
        var fault = new Fault("code", "message", null);
        ids.AddRange(new[] { state.Id, state.TargetId, state.HurtBy, actor.Id, action.TargetId, fault.Id ?? -1 });
        (state.Sees, state.Hears) = (ids, ids.ToArray());
        ids.ForEach(client.Despawn);
        ids.ForEach(client.StopNavigating);
        ids.ConvertAll(client.Route);
        _ = new Action<int, Controls>(client.Configure);
        _ = new Action<int, Controls, int?>(client.Spawn);
        _ = new Action<int, string, Controls>(client.SpawnPlayer);
        _ = new Action<int, string, NavigationOptions>(client.Navigate);
    }
}

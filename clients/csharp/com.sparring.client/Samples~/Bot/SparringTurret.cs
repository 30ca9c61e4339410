using Sparring;
using UnityEngine;

/// <summary>Turns its object to track a target. A real game has one Client for all of a match's bots.</summary>
public sealed class SparringTurret : MonoBehaviour
{
    public string url = "ws://127.0.0.1:8765/v1/play";
    public Transform target;

    readonly BotState[] states = { new BotState { Id = 0, TargetId = 1 } };
    Client client;
    long tick;

    void OnEnable()
    {
        client = new Client(new Options { Url = url, TickRate = 1 / Time.fixedDeltaTime });
        client.Faulted += fault => Debug.LogWarning(fault);
        client.Spawn(0);
    }

    void FixedUpdate()
    {
        Vector3 eye = transform.position, centre = target.position;
        var state = states[0];
        state.Yaw = transform.eulerAngles.y;
        state.Pitch = transform.eulerAngles.x;
        state.Eye = (eye.x, eye.y, eye.z);
        state.Target = (centre.x, centre.y, centre.z);
        state.Visible = !Physics.Linecast(eye, centre, out var hit) || hit.transform == target;

        var action = client.Step(tick++, states)[0];
        if (!action.Served) return; // Run the game's own behaviour tree here.
        transform.rotation = Quaternion.Euler(action.Pitch, action.Yaw, 0);
        if (action.Fire) Debug.DrawRay(eye, transform.forward * 100, Color.red);
    }

    void OnDisable() => client.Dispose();
}

// Stand-ins for what the sample uses of Unity, with the signatures of its scripting reference. They are only compiled.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public static Vector3 operator *(Vector3 vector, float scale) => throw null;
    }

    public struct Quaternion { public static Quaternion Euler(float x, float y, float z) => throw null; }
    public struct Color { public static Color red => throw null; }
    public struct RaycastHit { public Transform transform => throw null; }

    public class Object { public int GetInstanceID() => throw null; }
    public class Component : Object { public Transform transform => throw null; }
    public class MonoBehaviour : Component { }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Vector3 eulerAngles { get; set; }
        public Vector3 forward { get; set; }
        public Quaternion rotation { get; set; }
    }

    public class Time { public static float fixedDeltaTime { get; set; } }
    public class Physics { public static bool Linecast(Vector3 start, Vector3 end, out RaycastHit hitInfo) => throw null; }

    public class Debug
    {
        public static void LogWarning(object message) => throw null;
        public static void DrawRay(Vector3 start, Vector3 dir, Color color) => throw null;
    }
}

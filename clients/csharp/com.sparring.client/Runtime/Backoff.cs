using System;

namespace Sparring
{
    /// <summary>How long to wait before each attempt to connect.</summary>
    sealed class Backoff
    {
        // About a second of them, in which a load balancer notices that a replica has gone.
        const int QuickAttempts = 12;
        const double FirstWaitS = 0.25, LongestWaitS = 5;

        int attempt = QuickAttempts;
        double waitS = FirstWaitS;

        public static Backoff AfterLoss() => new Backoff { attempt = 0 };
        public static Backoff AfterDrain() => new Backoff { attempt = -1, Planned = true };

        /// <summary>The server asked for this move, and the quick attempts have not run out.</summary>
        public bool Planned { get; private set; }

        /// <summary>Before jitter.</summary>
        public double NextWaitS()
        {
            if (attempt < QuickAttempts) return attempt++ switch { < 0 => 0, 0 => 0.05, _ => 0.1 };
            var next = waitS;
            (waitS, Planned) = (Math.Min(2 * waitS, LongestWaitS), false);
            return next;
        }
    }
}

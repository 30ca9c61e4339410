using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Sparring
{
    /// <summary>One websocket, served on the thread pool. The game's thread touches only its two queues.</summary>
    sealed class Connection : IDisposable
    {
        public enum Kind { Opened, Message, Closed }

        readonly ConcurrentQueue<byte[]> unsent = new ConcurrentQueue<byte[]>();
        readonly SemaphoreSlim hasUnsent = new SemaphoreSlim(0);
        readonly CancellationTokenSource stop = new CancellationTokenSource();

        public Connection(Uri url) => Task.Run(() => Run(url));

        public ConcurrentQueue<(Kind Kind, byte[] Frame, string Reason)> Events { get; } =
            new ConcurrentQueue<(Kind, byte[], string)>();

        public void Send(byte[] frame)
        {
            unsent.Enqueue(frame);
            hasUnsent.Release();
        }

        // Cancel() would run the socket's teardown on the caller's thread.
        public void Dispose() => stop.CancelAfter(0);

        async Task Run(Uri url)
        {
            string reason;
            try
            {
                using var socket = new ClientWebSocket();
                socket.Options.Proxy = null;
                await socket.ConnectAsync(url, stop.Token);
                Events.Enqueue((Kind.Opened, null, null));
                _ = Write(socket);
                await Read(socket);
                reason = $"closed with code {(int?)socket.CloseStatus}";
            }
            catch (Exception error)
            {
                reason = error.GetBaseException().Message;
            }
            Events.Enqueue((Kind.Closed, null, reason));
            stop.Cancel();
        }

        async Task Read(WebSocket socket)
        {
            var chunk = new byte[1 << 16];
            var message = new MemoryStream();
            while (true)
            {
                var received = await socket.ReceiveAsync(new ArraySegment<byte>(chunk), stop.Token);
                if (received.MessageType == WebSocketMessageType.Close) return;
                message.Write(chunk, 0, received.Count);
                if (!received.EndOfMessage) continue;
                Events.Enqueue((Kind.Message, message.ToArray(), null));
                message.SetLength(0);
            }
        }

        async Task Write(WebSocket socket)
        {
            try
            {
                while (true)
                {
                    await hasUnsent.WaitAsync(stop.Token);
                    unsent.TryDequeue(out var frame);
                    await socket.SendAsync(new ArraySegment<byte>(frame), WebSocketMessageType.Binary, true, stop.Token);
                }
            }
            catch (Exception)
            {
                // The reader fails on the same socket, and reports it.
            }
        }
    }
}

"""A real match with no network: the test stands where its socket and its connection would."""

from collections import deque

import msgpack

from sparring.serving.match.match import Match


class Client:
    def __init__(self, service):
        self.inbox, self.replies, self.blocked = deque(), [], False
        self.match = Match(self, service.admission, self.wake)

    @property
    def has_input(self):
        return bool(self.inbox)

    def say(self, *messages):
        """They all arrive at once."""
        self.inbox.extend(map(msgpack.packb, messages))
        self.wake()

    def wake(self):
        self.match.proceed()
        while self.match.working or (self.inbox and self.match.listening):
            if self.match.working:
                self.match.work()
            else:
                self.match.receive(self.inbox.popleft(), 0)
            self.match.proceed()

    def send(self, frame):
        self.replies.append(msgpack.unpackb(frame))

    def close(self, code, reason=""):
        raise AssertionError(f"the server closed with {code}")


class HandScheduler:
    """Takes a model's scheduler's place, so that the test says when each batch begins and ends."""

    def __init__(self, model, max_frames=10_000):
        self._max_frames = max_frames
        model.scheduler, self._pool, self.queue, self.batch = self, model.pool, [], []

    def enqueue(self, match):
        assert match not in self.queue
        self.queue.append(match)

    def begin(self):
        matches, self.queue = self.queue, []
        self.batch = [match for match in matches if match.join_batch(self._max_frames)]

    def end(self):
        self._pool.runner.run()
        self._pool.core.end_frames()
        while self.batch:
            self.batch.pop().leave_batch(failed=False)

    def settle(self):
        self.end()
        while self.queue:
            self.begin()
            self.end()

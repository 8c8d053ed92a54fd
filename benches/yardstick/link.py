"""A simulated network link, which can stall, lose an answer, or change its rate under packets that are queued."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

PACKET_BYTES = 1400


@dataclass(frozen=True)
class Speed:
    kbit: int
    round_trip_ms: int

    @property
    def bytes_a_second(self) -> float:
        return self.kbit * 125

    def __str__(self) -> str:
        rate = f"{self.kbit // 1000} Mbit/s" if self.kbit >= 1000 else f"{self.kbit} kbit/s"
        return f"{rate}, {self.round_trip_ms} ms"


FAIR = Speed(2000, 80)
POOR = Speed(500, 200)


@dataclass(frozen=True)
class Packet:
    arrives_at: float
    data: bytes


class Link:
    """Down is from the program to the terminal. Only that way has a rate, and it has no limit until one is set."""

    def __init__(self, round_trip_ms: int = 0) -> None:
        self.delay = round_trip_ms / 2000
        self.bytes_a_second = 0.0
        self.stalled_until = 0.0
        self.answers_to_lose = 0
        self.undelivered_bytes = 0
        self.queue: deque[bytes] = deque()
        self.down: deque[Packet] = deque()
        self.up: deque[Packet] = deque()
        self.credit = 0.0
        self.advanced_at = time.monotonic()

    def is_busy(self) -> bool:
        return bool(self.queue or self.down or self.up)

    def seconds_queued(self) -> float:
        return sum(map(len, self.queue)) / self.bytes_a_second

    def send_up(self, data: bytes) -> None:
        is_cursor_report = data.endswith(b"R")
        if self.answers_to_lose and is_cursor_report:
            self.answers_to_lose -= 1
        else:
            self.up.append(Packet(time.monotonic() + self.delay, data))

    def receive_up(self, now: float) -> Iterator[bytes]:
        while now >= self.stalled_until and self.up and self.up[0].arrives_at <= now:
            yield self.up.popleft().data

    def send_down(self, data: bytes) -> None:
        self.undelivered_bytes += len(data)
        self.queue.extend(data[start : start + PACKET_BYTES] for start in range(0, len(data), PACKET_BYTES))

    def receive_down(self, now: float) -> Iterator[bytes]:
        self.advance(now)
        while self.down and self.down[0].arrives_at <= now:
            data = self.down.popleft().data
            self.undelivered_bytes -= len(data)
            yield data

    def advance(self, now: float) -> None:
        """Sets off as many queued packets as the time since the last call allows."""
        elapsed, self.advanced_at = now - self.advanced_at, now
        if now < self.stalled_until or not self.queue:
            self.credit = 0
            return
        self.credit += elapsed * self.bytes_a_second
        while self.queue and (not self.bytes_a_second or self.credit >= len(self.queue[0])):
            self.credit = max(0, self.credit - len(self.queue[0]))
            self.down.append(Packet(now + self.delay, self.queue.popleft()))

"""What terminals answer when a program asks which terminal they are."""

import re
from dataclasses import dataclass

# These match DA1, DA2 and XTVERSION, and the start of one at the end of a packet.
QUERY = re.compile(rb"(\x1b\[>?0?c|\x1b\[>0?q)")
CUT_QUERY = re.compile(rb"\x1b(\[>?0?)?\Z")


@dataclass(frozen=True)
class Identity:
    primary_attributes: str
    secondary_attributes: str
    # A terminal with no name ignores XTVERSION.
    name: str = ""

    def answer(self, query: bytes) -> bytes:
        if query.endswith(b"q"):
            return f"\x1bP>|{self.name}\x1b\\".encode() if self.name else b""
        if b">" in query:
            return f"\x1b[>{self.secondary_attributes}c".encode()
        return f"\x1b[?{self.primary_attributes}c".encode()


ALACRITTY = Identity("6", "0;1700;1")
GHOSTTY = Identity("62;22", "1;10;0", "ghostty 1.2.0")
KITTY = Identity("62;", "1;4000;41", "kitty(0.41.1)")
XTERM = Identity("64;1;2;6;9;15;16;17;18;21;22;28", "41;379;0")
UNKNOWN = Identity("62;22", "1;4242;0", "NeverSeen 1.0")

"""Small pieces of text handling that both tracks and the reports share."""

import re

MAX_REPLY_CHARS = 2_000_000

_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_END_OF_REASONING = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|\A(?!```).*?^</think>", re.S | re.M)


def without_reasoning(reply: str) -> str:
    """A reply after its leading `<think>` part. Some servers send only the closing tag."""
    reasoning = _END_OF_REASONING.match(reply)
    return reply[reasoning.end() :] if reasoning else reply


def as_text(data: bytes) -> str:
    """Any bytes as a string that `as_bytes` turns back into them."""
    return data.decode("utf-8", "surrogateescape")


def as_bytes(text: str) -> bytes:
    return _STRAY_SURROGATE.sub("\ufffd", text).encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""Amounts as people read them."""


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{seconds:.0f} s"
    if minutes < 90:
        return f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min" if minutes < 48 * 60 else f"{seconds / 86400:.1f} days"


def space(count: float) -> str:
    return f"{count / 1024**3:.1f} GiB" if count >= 1024**3 else f"{count / 1024**2:.1f} MiB"


def cell(value: object) -> str:
    """A factor's value as results and previews spell it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are, as in mA or TLS."""
    return text[:1].upper() + text[1:]


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"

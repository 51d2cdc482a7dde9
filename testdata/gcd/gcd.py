def gcd(a: int, b: int) -> int:
    """Return the greatest common divisor of two positive integers.

    >>> gcd(12, 18)
    6
    >>> gcd(7, 3)
    1
    """
    if a <= 0 or b <= 0:
        raise ValueError("both must be positive")
    while b:
        a, b = b, a % b
    return a

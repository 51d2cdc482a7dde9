def shares(cents: int, people: int) -> list[int]:
    """Split an amount evenly. The first people pay the odd cents."""
    if not 1 <= people <= 100:
        raise ValueError("there must be from 1 to 100 people")
    each, odd = divmod(cents, people)
    return [each + 1 if i < odd else each for i in range(people)]

"""What an order costs to send, in cents."""


def is_free(total: int) -> bool:
    return total >= 5000


def cost(total: int, kilos: int) -> int:
    return 0 if is_free(total) else 300 + kilos * 50

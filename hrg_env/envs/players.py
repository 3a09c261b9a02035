"""The players: what the environments call them, and the role that each has."""

from hrg_env.game.shapes import Role

SENDER, RECEIVER = "sender_0", "receiver_0"
ROLES: dict[str, Role] = {SENDER: "sender", RECEIVER: "receiver"}

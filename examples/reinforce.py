"""REINFORCE on symmetric D(2,4), where a receiver that hears nothing scores about 0.21.

By default the sender learns by policy gradient and the receiver by cross-entropy. With
`reward_only`, both learn from the 0/1 reward alone.
"""

from hrg_env import GameConfig, evaluate
from hrg_training import train


def main(seed=0, steps=2000, reward_only=False):
    game = GameConfig(attributes=2, values=4, distractor_sampling="symmetric")
    run = train(
        game, seed=seed, steps=steps, holdout=None, algorithm="reinforce", reward_only=reward_only
    )
    played = evaluate(*run.policies(), run.data.validation)
    print(
        f"{'reward only' if reward_only else 'cross-entropy receiver'}: "
        f"accuracy {played.accuracy:.3f}, with shuffled messages {played.shuffled_accuracy:.3f}"
    )
    return played


if __name__ == "__main__":
    main()
    main(reward_only=True)

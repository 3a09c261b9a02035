"""The Gymnasium environments, under the path that an earlier release's manual shows."""

from hrg_env.envs.single_agent import ReceiverEnv, SenderEnv

__all__ = ["ReceiverEnv", "SenderEnv"]

"""The algorithm in the stored results. Never edit its function: they hold its fingerprint."""

from hrg_env.policies import scripted_pair
from hrg_training.benchmark import algorithm


@algorithm(given="reward")
def scripted(task, seed):
    return scripted_pair(task.config, unsaid=0)

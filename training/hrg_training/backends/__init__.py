"""Running tasks in this process, in others on this machine, on Ray, or on Slurm."""

"""Running episodes: which tasks, played by whom, in threads, processes or a cluster, into a run file."""

"""Background work: one queue of jobs, and the processes that do the heavy part."""

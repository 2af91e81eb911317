"""The learners of policy nets: one loop and one net, and a loss for each."""

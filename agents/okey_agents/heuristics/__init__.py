"""Rules of thumb that the baselines, the features and the luck estimate share. They are frozen."""

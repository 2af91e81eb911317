"""The hand-written yardsticks. Their play is frozen, so that figures stay comparable."""

"""The server's limits. Those on nesting and on a view's history are the engine's own."""

# The longest history that a view may have, written compactly, is about 200,000 bytes.
MAX_BODY_BYTES = 256 * 1024
MAX_HEADER_SECONDS = 10
MAX_BODY_SECONDS = 30
LEAST_SEED, MOST_SEED = -(2**63), 2**64 - 1
# In each worker.
MAX_SEARCHING = 4
MAX_WAITING = 284
MAX_REVIEWING = 2
MAX_WAITING_REVIEWS = 30
MAX_REVIEWED_MOVES = 1_000
MAX_ROLLOUTS = 50_000  # seconds of search, like the longest `time_ms`

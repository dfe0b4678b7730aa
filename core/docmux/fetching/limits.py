"""The limits that every fetcher keeps to."""

MAX_DOWNLOAD_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_UNPACKED_FILES = 100_000
STALL_SECONDS = 30
"""How long a remote may send nothing."""
MIN_BYTES_A_SECOND = 10_000
"""A download gets one second more for each of these that it has brought. A trickle would otherwise never end."""

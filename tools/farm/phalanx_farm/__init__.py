"""Runs `phalanx` many times on a Dask cluster. Its interface is the `phalanx-farm` command."""

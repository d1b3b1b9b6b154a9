"""Turnhall beside its peers. Linux, two cores, loopback only; needs gcc and npm."""

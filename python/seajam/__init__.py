"""Policies and jammers for seajam, in Python. They speak the wire protocol of docs/protocol.md."""

from seajam import _requirements as _requirements
from seajam import seajam_pb2 as wire
from seajam.actor import Actor
from seajam.connection import SeajamError
from seajam.frame import Header, Kind
from seajam.jammer import Jammer
from seajam.launcher import run
from seajam.policy import Outcome, Policy

__all__ = ["Actor", "Header", "Jammer", "Kind", "Outcome", "Policy", "SeajamError", "run", "wire"]

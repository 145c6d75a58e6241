"""The processor's fused suites in numexpr."""
import functools

import numexpr

import peer_numpy

upload, download, wait = peer_numpy.upload, peer_numpy.download, peer_numpy.wait
fused = functools.partial(peer_numpy.fused, evaluate=numexpr.evaluate)
expressions = functools.partial(peer_numpy.expressions, evaluate=numexpr.evaluate)

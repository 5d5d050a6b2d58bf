"""Prints scikit-image's best time in ms on a 33^3 field of floats, and its triangles."""

import sys
import time
import timeit

import numpy
from skimage.measure import marching_cubes

field = numpy.fromfile(sys.argv[1], numpy.float32).reshape(33, 33, 33)
times = timeit.repeat(lambda: marching_cubes(field, 0), timer=time.thread_time, repeat=30, number=1)
print(1000 * min(times), len(marching_cubes(field, 0)[1]))

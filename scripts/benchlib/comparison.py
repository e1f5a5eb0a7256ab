"""The same commands under two builds, timed in turns."""

import math
import statistics

# A smaller difference is not called slower.
_TOLERANCE = 1.02
# The chance that noise alone puts the true ratio under the lower bound. Small, since a run has dozens of rows.
_RISK = 0.005


def bounds(ratios):
    """A confidence interval for the median ratio, by the sign test. None if there are too few rounds."""
    count, ordered = len(ratios), sorted(ratios)
    outside = sum(sum(math.comb(count, i) for i in range(k + 1)) / 2**count <= _RISK for k in range(count))
    return (ordered[outside - 1], ordered[-outside]) if outside else None


def compare(release, checkout, rounds):
    """Time two builds, print a row for each case, and return the names of the cases that got slower.

    `release` and `checkout` each map a case's name to a call that returns a Run.
    """
    samples = {name: ([], []) for name in checkout}
    for number in range(rounds + 1):
        for name, (old, new) in samples.items():
            pair = [(release, old), (checkout, new)]
            for cases, seconds in pair[:: 1 if number % 2 else -1]:  # going second may be an advantage
                seconds.append(cases[name]().seconds)
    print(f"  {'':<22}{'release':>11}{'checkout':>11}{'ratio':>8}  99% interval")
    slower = []
    for name, ((_, *old), (_, *new)) in samples.items():  # the first round warms the caches
        ratios = [own / base for own, base in zip(new, old, strict=True)]
        verdict = "too few rounds"
        if interval := bounds(ratios):
            verdict = "{:.2f} to {:.2f}".format(*interval)
            if interval[0] > _TOLERANCE:
                slower.append(name)
                verdict += "  SLOWER"
        times = "".join(f"{statistics.median(each) * 1000:8.1f} ms" for each in (old, new))
        print(f"  {name:<22}{times}{statistics.median(ratios):8.2f}  {verdict}", flush=True)
    return slower

"""A short run of the coverage benchmark, on its hardest kind of sample."""

from benchmarks.coverage import Setting, coverage

SETTING = Setting(pass_rate=0.8, claims=3, finished=0.5, traffic=3000)


def test_weighted_intervals_hold_the_truth():
    held = coverage(SETTING, studies=130)
    assert held.between(0.88, 0.995).all(), held
    assert 0.92 <= held.mean() <= 0.98


def test_unweighted_intervals_do_not():
    held = coverage(Setting(pass_rate=0.9, traffic=3000), studies=30, weighted=False)
    assert (held[["pass_rate", "false_accept"]] < 0.5).all(), held

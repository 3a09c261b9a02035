"""The schedules of the loss, as a run's log shows them."""

import pytest


@pytest.mark.parametrize(
    ("decay", "expected"),
    [(0.5, [4, 2, 1]), (None, [4, 3, 2])],
    ids=["by a factor", "in a straight line"],
)
def test_each_generation_cools_from_the_first_temperature(train, decay, expected):
    cooling = {"temperature": 4, "min_temperature": 1, "temperature_decay": decay}
    run = train(epochs=3, generations=2, batch_size=1_000, **cooling)
    assert [line["temperature"] for line in run.metrics] == pytest.approx(expected * 2)

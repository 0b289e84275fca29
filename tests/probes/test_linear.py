import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from drive_stack.probes import linear


def test_a_probe_finds_a_planted_signal_and_reads_chance_on_shuffled_labels():
    torch.manual_seed(0)
    places, training = torch.rand(4000, 1, 2), torch.arange(4000) < 3000
    labels = linear.cells(places, torch.ones(4000, 1, dtype=torch.bool), training)
    noise = torch.randn(4000, 40)
    planted = noise + torch.nn.functional.one_hot(labels[:, 0]).float() @ torch.randn(64, 40)
    planted, noise = (linear.principal_components(each, training) for each in (planted, noise))

    found = linear.probe(planted, labels, training)
    control = linear.probe(planted, linear.shuffled(labels, training), training)
    absent = linear.probe(noise, labels, training)

    assert min(found.accuracy, found.f1) > 0.95
    assert [found.chance, control.accuracy, absent.accuracy] == pytest.approx(
        [1 / 64] * 3, abs=0.02
    )


def test_f1_is_not_fooled_by_a_common_cell():
    labels = torch.tensor(10 * [0, 0, 0, 9, linear.UNKNOWN])[:, None]

    marks = linear.probe(torch.zeros(50, 1), labels, torch.arange(50) < 25)

    assert marks == pytest.approx((0.75, (6 / 7 + 0) / 2, 0.75, 20))

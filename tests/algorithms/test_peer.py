from dataclasses import replace

import pytest
from learners import crowded, trained

pytest.importorskip("torchrl")
from peer import QMIX, TRAIN, Peer, dense_batch


def test_torchrl_computes_the_same_qmix_loss():
    learner = trained(crowded(hard_budget=False), QMIX, TRAIN).learner
    learner.q_update.copy_to_target()
    ours = learner.q_update.loss([replace(episode, targets=None) for episode in learner.replay[:3]])[0].item()
    assert ours == pytest.approx(Peer(learner).loss_without_padding(dense_batch(learner, 3)), rel=1e-5)

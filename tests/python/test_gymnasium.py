import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import relq


def lake_values(env, gamma):
    """Value iteration on the environment's own table."""
    table, values = env.unwrapped.P, np.zeros(16)
    for _ in range(400):
        values = [
            max(
                sum(p * (r + gamma * values[to] * (not end)) for p, to, r, end in outcomes)
                for outcomes in table[state].values()
            )
            for state in range(16)
        ]
    return np.array(values)


def test_frozen_lakes_model_gives_its_values():
    env = gym.make("FrozenLake-v1")
    table = relq.model(env)
    assert table.groupby("obs").starts.sum().to_dict() == {s: s == 0 for s in set(table.obs)}
    result = relq.analyze(table, gamma=0.9, split={"obs": {"row": 4, "col": 4}}, device="cpu")
    best = result.q_values.groupby(["row", "col"]).estimate.max()
    states = [4 * row + col for row, col in best.index]
    assert set(range(16)) - set(states) == {5, 7, 11, 12, 15}
    np.testing.assert_allclose(best, lake_values(env, 0.9)[states], atol=1e-4)


def test_a_packed_observation_gets_advice_in_pythons_words():
    table = relq.model(gym.make("FrozenLake-v1")).replace({"action": {0: "--xo"}})
    report = str(relq.analyze(table, device="cpu"))
    assert "`split` obs=row:4,col:4" in report
    assert "--xo" in report


def test_a_collected_log_follows_the_environment():
    env = gym.make("FrozenLake-v1", is_slippery=False, max_episode_steps=3)
    log = relq.collect(env, 5, policy=lambda _: 2)
    assert log.obs.tolist() == [0, 1, 2, 3, 0, 1, 2]
    assert log.episode.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert log.truncated.tolist() == [False, False, True, pd.NA, False, True, pd.NA]


def test_blackjack_sticks_on_21_whatever_the_dealer_shows():
    env = gym.make("Blackjack-v1")
    log = relq.collect(env, 20_000, names=["total", "dealer", "ace"])
    pd.testing.assert_frame_equal(
        log[:50], relq.collect(env, 100, names=["total", "dealer", "ace"])[:50]
    )
    result = relq.analyze(log, gamma=1, ignore="dealer", samples=128, device="cpu")
    assert result.summary["data"]["observations"] == 20_000
    hard = result.contexts.query("total == 21 and ace == 0")
    assert hard[["verdict", "action"]].to_numpy().tolist() == [["irrelevant", 0]]


def test_what_cannot_be_read_is_refused():
    with pytest.raises(relq.SettingError, match=r"relq\.collect"):
        relq.model(gym.make("Blackjack-v1"))
    with pytest.raises(TypeError, match=r"relq\.collect"):
        relq.analyze(gym.make("Blackjack-v1"), device="cpu")
    with pytest.raises(relq.DataError, match="`bin_quantiles`"):
        relq.analyze(relq.collect(gym.make("CartPole-v1"), 500), device="cpu")

import json
import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import relq

QUICK = {"samples": 64, "device": "cpu", "gamma": 0.9}


def test_the_corridor_needs_no_variable(corridor):
    result = relq.abstract(corridor, **QUICK)
    assert result.droppable == ["cell", "lamp"]
    assert result.policy[["action", "states"]].to_numpy().tolist() == [["right", 8]]
    assert result.act((2, "on")) == result.act({"lamp": "dim", "cell": 9}) == "right"
    visits = corridor.cell.value_counts(normalize=True)
    value = (visits * 0.9 ** (3.0 - visits.index)).sum()
    assert result.costs.loc[("reduced", "value"), "mean"] == pytest.approx(value, abs=0.01)


def test_taxis_reduced_policy_is_optimal_in_gymnasium():
    env = gym.make("Taxi-v4").unwrapped
    parts = {"row": 5, "col": 5, "passenger": 5, "destination": 4}
    result = relq.abstract(relq.model(env), split={"obs": parts}, device="cpu")
    best = result.rules.iloc[0]
    assert (best.ignore, best.in_policy, best.cost) == (["destination"], True, pytest.approx(0))
    assert len(result.policy) < 250

    values = np.zeros(500)
    for _ in range(40):
        values = [
            max(r + values[to] * (not end) for ((_, to, r, end),) in env.P[state].values())
            for state in range(500)
        ]
    for start in np.flatnonzero(env.initial_state_distrib):
        state, total, ended = start, 0, False
        while not ended and total > -50:
            ((_, state, reward, ended),) = env.P[state][result.act(tuple(env.decode(state)))]
            total += reward
        assert total == values[start]


def test_it_gives_what_the_command_gives(command, tmp_path):
    command("explore", "taxi", "--visits", 30, "-o", "taxi.bin")
    outputs = ["-o", "expected.json", "--policy", "policy.csv", "--json", "summary.json"]
    command("abstract", "taxi.bin", "--samples", 64, "--device", "cpu", *outputs)
    result = relq.abstract(tmp_path / "taxi.bin", samples=64, device="cpu")
    result = pickle.loads(pickle.dumps(result))
    result.save(tmp_path / "saved.json")
    assert (tmp_path / "saved.json").read_text() == (tmp_path / "expected.json").read_text()
    assert result.policy.to_csv(index=False) == (tmp_path / "policy.csv").read_text()
    rules = json.loads((tmp_path / "summary.json").read_text())["rules"]
    assert result.rules.cost_high.tolist() == [rule["cost"]["excess"]["high"] for rule in rules]
    assert result.rules.text[0] in str(result)
    assert result.rules.text[0] in result.to_html()


def test_a_state_outside_the_policy_is_refused():
    table = pd.DataFrame(
        {"x": [0, 0, 1, 1], "action": ["a", "b"] * 2, "reward": [1, 0, 0, 1], "probability": 1}
    ).assign(next_x=0, terminated=True)
    result = relq.abstract(table, **QUICK)
    assert (result.droppable, len(result.rules)) == ([], 0)
    assert [result.act(0), result.act(np.array([1]))] == ["a", "b"]
    with pytest.raises(KeyError, match="no row for"):
        result.act(2)
    with pytest.raises(ValueError, match="each of"):
        result.act((0, 1))

"""QuantEcon's DiscreteDP on the baseline's job, one sampled MDP at a time in each process.

It gets the sparse state-action form, built once and overwritten by each draw, a start from the mean
MDP's values, and whichever method is fastest on the trials. Tuning and compiling are off its clock.
"""

import functools
import multiprocessing
import os
import time
import timeit
import warnings

import numpy as np
from numpy.typing import NDArray
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from sparse_mdp import MAX_SWEEPS, PeerResult, Reals, Task, numpy_draws

VALUE_ITERATION, POLICY_ITERATION = 0, -1  # any other method is modified policy iteration's k
EVALUATION_SWEEPS = (3, 10, 30)
MAX_FACTORED_OUTCOMES = 50_000  # past this, policy iteration's sparse LU is out of the race
DRAWN_AT_ONCE = 8


class Solver:
    def __init__(self, task: Task) -> None:
        self.task, mdp = task, task.mdp
        self.start = mdp.values_of(task.mean_q)
        target, first, state = mdp.next, mdp.first_outcome, mdp.pair_state
        if mdp.ends.any():  # they lead to one more state, which stays put and pays nothing
            target = np.r_[np.where(mdp.ends, mdp.states, target), mdp.states]
            first, self.start = np.r_[first, len(target)], np.r_[self.start, 0]
            state = np.r_[state, mdp.states]
        action = np.arange(len(state)) - np.searchsorted(state, state)
        matrix = csr_matrix((np.ones(len(target)), target, first), (len(state), len(self.start)))
        with warnings.catch_warnings(action="ignore"):  # that gamma 1 rules some methods out
            self.problem = DiscreteDP(np.zeros(len(state)), matrix, mdp.gamma, state, action)
        self.draw = numpy_draws(mdp, DRAWN_AT_ONCE)

    def solve(self, draws: NDArray[np.float32], method: int, threshold: float) -> Reals:
        mdp, problem = self.task.mdp, self.problem
        p = mdp.probabilities(draws)
        problem.Q.data[: len(p)] = p
        problem.R[: mdp.pairs] = mdp.sum_by_pair(p * mdp.reward)
        if method == VALUE_ITERATION:
            values = self.start.copy()
            problem.operator_iteration(problem.bellman_operator, values, MAX_SWEEPS, threshold)
        elif method == POLICY_ITERATION:
            values = problem.policy_iteration(self.start).v
        else:
            epsilon = threshold * mdp.gamma / (1 - mdp.gamma)
            values = problem.modified_policy_iteration(self.start, epsilon, MAX_SWEEPS, method).v
        q: Reals = problem.R + mdp.gamma * (problem.Q @ values)
        return q[: mdp.pairs]

    def solve_trials(self, method: int, threshold: float) -> Reals:
        return np.stack([self.solve(d, method, threshold) for d in self.task.trial_draws.T], axis=1)

    def methods(self) -> list[int]:
        mdp = self.task.mdp
        if mdp.gamma == 1:
            return [VALUE_ITERATION]
        small = len(mdp.count) <= MAX_FACTORED_OUTCOMES
        # QuantEcon's value iteration has no shift, so it crawls where the task never ends.
        plain = [] if mdp.shift_factor else [VALUE_ITERATION]
        return [*EVALUATION_SWEEPS, *plain, *[POLICY_ITERATION] * small]

    def tune(self) -> tuple[int, float]:
        timed = []
        for method in self.methods():
            trials = functools.partial(self.solve_trials, method)
            threshold = 0.0 if method == POLICY_ITERATION else self.task.loosest_threshold(trials)
            if threshold is not None:
                seconds = timeit.repeat(functools.partial(trials, threshold), number=1, repeat=2)
                timed.append((min(seconds), method, threshold))
        if not timed:
            raise ValueError(f"QuantEcon cannot reach an accuracy of {self.task.accuracy:.2g}")
        return min(timed)[1:]


worker_solver: Solver


def add_batches(method: int, threshold: float, powers: int, batches: range) -> Reals:
    task = worker_solver.task
    totals = np.zeros((powers, task.mdp.pairs))
    for batch in batches:
        for draws in worker_solver.draw(batch).T:
            power = offset = worker_solver.solve(draws, method, threshold) - task.mean_q
            totals[0] += offset
            for total in totals[1:]:
                power = power * offset
                total += power
    return totals


def describe(method: int, threshold: float) -> str:
    if method == POLICY_ITERATION:
        return "policy iteration"
    name = f"modified policy iteration, k {method}" if method else "value iteration"
    return f"{name}, stops at {threshold:.1e}"


def run(task: Task, samples: int, repeats: int) -> PeerResult:
    """Samples whole batches, as many for each core: at least `samples` MDPs."""
    global worker_solver  # the forked workers inherit it, with what Numba has compiled
    worker_solver = Solver(task)
    method, threshold = worker_solver.tune()
    workers = len(os.sched_getaffinity(0))
    batches = -(-samples // (DRAWN_AT_ONCE * workers)) * workers
    shares = [range(first, batches, workers) for first in range(workers)]

    with multiprocessing.get_context("fork").Pool(workers) as pool:

        def sample(powers: int) -> Reals:
            work = functools.partial(add_batches, method, threshold, powers)
            return functools.reduce(np.add, pool.map(work, shares, chunksize=1))

        power_sums = sample(4)  # the same draws, for the moments that the agreement check needs
        seconds = []
        for _ in range(repeats):
            started = time.perf_counter()
            power_sums[:2] = sample(2)
            seconds.append(time.perf_counter() - started)

    error = task.error(worker_solver.solve_trials(method, threshold))
    setting = describe(method, threshold)
    return PeerResult(power_sums, batches * DRAWN_AT_ONCE, seconds, setting, error, "cpu")

import pytest
from pettingzoo.test import api_test, seed_test

from turnhall import Refused, Rng
from turnhall.rl import GameEnv

TABLES = {
    "memory": ("memory", 3, {}),
    "nope": ("nope", 2, {}),
    "nope-boxed": ("nope", 4, {"rules": "boxed"}),
    "bomberman": ("bomberman", 3, {"rounds": 8, "width": 9, "height": 7}),
}


# PettingZoo warns about every observation with a mask, except in a list of its own games.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_pettingzoos_own_checks_pass(table):
    api_test(GameEnv(*table), num_cycles=100)
    seed_test(lambda: GameEnv(*table), num_cycles=50)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_the_mask_is_the_legal_moves_and_rewards_sum_to_nothing(table):
    env, rng = GameEnv(*table, render_mode="ansi"), Rng("rl")
    for seed in range(10):
        env.reset(seed)
        rewards = {}
        for agent in env.agent_iter():
            observation, rewards[agent], terminated, truncated, _ = env.last()
            allowed = observation["action_mask"].nonzero()[0]
            assert len(allowed) == len(env._table.moves(int(agent[-1])))
            env.step(None if terminated or truncated else rng.choice(allowed))
        assert sum(rewards.values()) == pytest.approx(0)
    assert "seat_0" in env.render()


def test_a_masked_action_is_refused_and_a_game_without_numbers_says_so():
    env = GameEnv("memory")
    env.reset(1)
    env.step(0)
    with pytest.raises(Refused):
        env.step(0)
    with pytest.raises(ValueError, match="no numbering"):
        GameEnv("werewolf")

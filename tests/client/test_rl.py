import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, seed_test

from tests.support.sandbox import needs_bubblewrap
from turnhall import OfflineMatch, Refused, Rng, random_bot
from turnhall.client.tournament import LocalTournament
from turnhall.games.memory import Memory
from turnhall.rl import GameEnv, ParallelGameEnv, SeatEnv, policy_bot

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
            assert len(allowed) == len(env._episodes.table.moves(int(agent[-1])))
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


def first_legal(observation):
    return observation["action_mask"].argmax()


def play_episode(env, seed, policy=first_legal):
    observation, _ = env.reset(seed=seed)
    while True:
        assert list(env.action_masks()) == list(observation["action_mask"])
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        if terminated or truncated:
            return reward, info
        assert reward == 0


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_parallel_environment_passes_pettingzoos_check_and_repeats(table):
    parallel_api_test(ParallelGameEnv(*table), num_cycles=100)

    def play(seed):
        env, seen = ParallelGameEnv(*table), []
        observations, _ = env.reset(seed)
        while env.agents and len(seen) < 50:
            observations, *_ = env.step({agent: first_legal(each) for agent, each in observations.items()})
            seen.append([each["observation"].tolist() for each in observations.values()])
        return seen

    assert play(1) == play(1) != play(2)


def test_one_parallel_step_is_one_round_and_a_bad_one_changes_nothing():
    env = ParallelGameEnv(*TABLES["bomberman"])
    before, _ = env.reset(1)
    actions = {agent: first_legal(each) for agent, each in before.items()}
    with pytest.raises(Refused, match="seat_2 is asked"):
        env.step({agent: actions[agent] for agent in ("seat_0", "seat_1")})
    with pytest.raises(ValueError, match="an action is from 0"):
        env.step(actions | {"seat_2": 999})
    after, *_ = env.step(actions)
    assert after["seat_0"]["observation"][-1] == before["seat_0"]["observation"][-1] + 1


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_gymnasiums_own_check_passes(table):
    game, seats, options = table
    check_env(SeatEnv(game, "strong", seats, options), skip_render_check=True)


def test_the_agent_changes_seats_and_its_reward_depends_on_its_opponents():
    def outcomes(against):
        env, rng = SeatEnv("memory", against, options={"side": 4}), Rng("agent")
        policy = lambda observation: rng.choice(observation["action_mask"].nonzero()[0])  # noqa: E731
        rewards, seats = zip(*((play_episode(env, n, policy)[0], env.seat) for n in range(30)), strict=True)
        return sum(rewards) / 30, set(seats)

    (strong, seats), (weak, more_seats) = outcomes("strong"), outcomes([random_bot, "random"])
    assert (seats, more_seats) == ({0, 1}, {0, 1, 2})
    assert strong < -0.8 < -0.4 < weak


@pytest.mark.parametrize("seats", [1, 2, 3])
def test_a_masked_action_forfeits_the_episode(seats):
    env = SeatEnv("memory", seats=seats)
    reward, info = play_episode(env, 1, lambda observation: 0)
    assert (reward, list(info)) == (-1, ["illegal"])
    with pytest.raises(ResetNeeded):
        env.step(1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"against": "best"}, "there are: random, search, strong"),
        ({"against": ["strong"], "seats": 3}, "needs 2 opponents"),
        ({"seat": 2}, "from 0 up to 1"),
    ],
)
def test_a_table_that_cannot_be_seated_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        SeatEnv("memory", **settings)


def test_a_policy_sees_as_a_bot_what_it_saw_in_training():
    def recording(seen):
        rng = Rng("policy")

        def policy(observation):
            seen.append([part.tolist() for part in observation.values()])
            return rng.choice(observation["action_mask"].nonzero()[0])

        return policy

    trained, played = [], []
    env = SeatEnv("memory", "random", seat=0)
    play_episode(env, 1, recording(trained))
    setup = env._episodes.table.match.setup
    OfflineMatch(Memory, 2, setup.options, setup.seed).play_out([policy_bot(recording(played)), random_bot])
    assert played == trained != []


@needs_bubblewrap
def test_a_policy_can_be_handed_in(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from turnhall.rl import policy_bot\n"
        "Bot = policy_bot(lambda observation: observation['action_mask'].argmax())\n"
    )
    event = LocalTournament(Memory, [str(tmp_path), "house:strong"], "round-robin", "1", options={})
    event.play(cores=1)
    assert [(row["forfeits"], row["moves"] > 0) for row in event.standings()] == [(0, True)] * 2

"""Train a linear policy by REINFORCE, with numpy alone, until it beats the bot `random`."""

import numpy as np

from affray.pettingzoo import parallel_env

FIGHTER = {"hp": 12, "ac": 12, "cr": 3, "weapons": [{"name": "sword", "damage": "1d8"}]}
DUEL = {
    "ruleset": "greatswords",
    "rules": {"max_rounds": 20},
    "combatants": [
        {"id": "ayla", "side": "party", **FIGHTER},
        {"id": "orc", "side": "raiders", **FIGHTER},
    ],
}


def play(env, weights, luck):
    """One episode: its reward, and how to change the weights to make its actions likelier."""
    observations, _ = env.reset()
    gradient, reward = np.zeros_like(weights), 0.0
    while env.agents:
        seen = observations["ayla"]
        features = np.append(np.tanh(seen["observation"] / 10), 1)
        scores = np.where(seen["action_mask"], weights @ features, -np.inf)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        action = luck.choice(len(chances), p=chances)
        gradient -= np.outer(chances, features)
        gradient[action] += features
        observations, rewards, *_ = env.step({"ayla": action})
        reward += rewards["ayla"]
    return reward, gradient


def main(episodes=2000, trials=500):
    env, luck = parallel_env(DUEL, bots={"orc": "random"}), np.random.default_rng(1)
    env.reset(seed=1)
    weights = np.zeros((env.action_space("ayla").n, len(env.observation_names("ayla")) + 1))

    def wins():
        return np.mean([play(env, weights, luck)[0] > 0 for _ in range(trials)])

    before, usual = wins(), 0.0
    for _ in range(episodes):
        reward, gradient = play(env, weights, luck)
        weights += 0.02 * (reward - usual) * gradient
        usual += 0.02 * (reward - usual)
    after = wins()
    print(f"Against `random`, it won {before:.0%} before training, and {after:.0%} after.")
    return before, after


if __name__ == "__main__":
    main()

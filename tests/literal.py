"""Games and revision rules as their definitions read, in mpmath, sharing no code with equisel."""

import itertools

from mpmath import exp, mp, mpf

mp.dps = 60


def reviser_law(rule, payoffs, current, temperature, widest):
    """The law of one reviser's next action. `payoffs` maps each allowed action to its payoff."""
    family, T = rule.family(), mpf(temperature)
    if family == "log-linear":
        weights = {action: exp(payoff / T) for action, payoff in payoffs.items()}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}
    if family == "best-reply":
        best = [action for action, payoff in payoffs.items() if payoff == max(payoffs.values())]
        best = [current] if rule.ties == "stay" and current in best else best
        eps = exp(-1 / T)
        return {a: eps / len(payoffs) + (1 - eps) * (a in best) / len(best) for a in payoffs}
    accept = {
        "metropolis": lambda gain: min(1, exp(gain / T)),
        "binary-log-linear": lambda gain: 1 / (1 + exp(-gain / T)),
    }[family]
    law = {
        a: mpf(accept(u - payoffs[current])) / widest for a, u in payoffs.items() if a != current
    }
    return law | {current: 1 - sum(law.values())}


def next_profile_law(rule, payoff, shape, profile, temperature, allowed=None):
    """`payoff(player, profile)` is a payoff, and `allowed(player, action)` a list of actions."""
    allowed = allowed or (lambda player, action: range(shape[player]))

    def switched(player, action):
        return (*profile[:player], action, *profile[player + 1 :])

    menus = [
        {action: mpf(payoff(player, switched(player, action))) for action in allowed(player, own)}
        for player, own in enumerate(profile)
    ]
    law = {profile: mpf(0)}
    if rule.family() == "neighbourhood-logit":
        law[profile] = mpf(1)
        for player, menu in enumerate(menus):
            for action in menu.keys() - {profile[player]}:
                gain = menu[action] - menu[profile[player]]
                law[switched(player, action)] = exp(gain / temperature)
        return {target: weight / sum(law.values()) for target, weight in law.items()}

    laws = []
    for player, menu in enumerate(menus):
        widest = max(len(allowed(player, action)) for action in range(shape[player]))
        laws.append(reviser_law(rule, menu, profile[player], temperature, widest))
    if rule.revision == "one":
        for player, own_law in enumerate(laws):
            for action, probability in own_law.items():
                target = switched(player, action)
                law[target] = law.get(target, 0) + probability / len(shape)
        return law
    rate = mpf(1 if rule.revision == "all" else rule.rate)
    for target in itertools.product(*laws):
        law[target] = mp.fprod(
            rate * own_law[action] + (1 - rate) * (action == own)
            for own_law, action, own in zip(laws, target, profile, strict=True)
        )
    return law


def log_row(markov_chain, state):
    """One row of an equisel MarkovChain, as {next state: log probability}."""
    index = markov_chain.states.index(state)
    moves = slice(*markov_chain.starts[index : index + 2])
    targets = markov_chain.states.take(markov_chain.targets[moves])
    row = dict(zip(targets, markov_chain.log_moves[moves], strict=True))
    return row | {state: markov_chain.log_stay[index]}
